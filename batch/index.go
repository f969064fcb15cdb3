package batch

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/goccy/go-json"
)

// Version is that of the index format. Keys may be added within a version.
const Version = 1

var indexName = regexp.MustCompile(`^index(-\d+-of-\d+)?\.jsonl$`)

// rowStart is how every row of this version begins.
const rowStart = `{"version":1,"input":"`

// ReadIndex returns the rows of an index, which any release up to this one may have written.
// A later row of one input replaces an
// earlier one. A line that a kill or a full disk cut short is passed over,
// which only means that its input is converted again.
func ReadIndex(name string) (rows []*Row, err error) {
	data, err := os.ReadFile(name)
	at := map[string]int{}
	for line := range bytes.Lines(data) {
		row := new(Row)
		malformed := json.Unmarshal(line, row)
		if malformed != nil || row.Version != Version || row.Source == "" {
			refusal := refuse(name, line, len(rows) == 0)
			if refusal != nil {
				return nil, refusal
			}
			continue
		}
		if i, ok := at[row.Source]; ok {
			rows[i] = row
		} else {
			at[row.Source], rows = len(rows), append(rows, row)
		}
	}
	return rows, err
}

func writeRow(w io.Writer, row *Row) error {
	return json.NewEncoder(w).EncodeWithOption(row, json.DisableHTMLEscape())
}

// refuse returns an error if a line that is no row shows that its file must be left as it is.
func refuse(name string, line []byte, isFirst bool) error {
	var stamp struct{ Version int }
	err := json.Unmarshal(line, &stamp)
	if err == nil && stamp.Version > Version {
		return fmt.Errorf("%s is of version %d, from a newer tracemend; upgrade, or choose another folder", name, stamp.Version)
	}
	text := strings.Trim(string(line), "\x00\r\n")
	isCutRow := strings.HasPrefix(text, rowStart) || strings.HasPrefix(rowStart, text)
	if isFirst && !isCutRow {
		return fmt.Errorf("%s is not an index of tracemend's; choose another folder", name)
	}
	return nil
}
