package parse_test
import _ "pgregory.net/rapid"
