// The programs that only maintainers run. They are a module of their own, so that
// what they need stays out of the module graphs of those who import tracemend.
module github.com/tracemend/tracemend/tools

go 1.26.0

require (
	github.com/bufbuild/protocompile v0.14.1
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63
	google.golang.org/protobuf v1.36.12
)

require golang.org/x/sync v0.8.0 // indirect
