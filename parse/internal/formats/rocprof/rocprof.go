// Package rocprof reads the CSV files of rocprof v1, v2 and v3, and the text of v2.
//
// It takes a row or an entry, and gives a whole call, a marker or a whole piece of device
// work. Columns move from release to release, so everything goes by header name: each
// header makes a table, which never changes and reads the rows below it.
//
// Its folders own what one line cannot tell: whether a spreadsheet has rounded the stamps,
// which agents are CPUs, and the calls whose two ends are on two lines.
package rocprof

import (
	"bytes"
	"context"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// Format is any table that rocprof writes. It knows no columns until a header hands over to a table.
var Format = format.Format{
	Name:       "rocprof CSV",
	Runtime:    "ROCm",
	Capture:    "rocprof CSV (rocprofv3 --output-format csv)",
	Advice:     advice,
	Scan:       scanHeader,
	Decode:     decodeWithoutHeader,
	JoinHeader: joinHeader,
	Fold:       func() format.Folder { return new(tableFolder) },
	Claims:     isDatabase,
	Read:       refuseDatabase,
	Group:      Group,
}

var advice = model.Advice{
	Times: "rocprofv3 --kernel-trace --output-format csv",
	Cause: "AMD_LOG_LEVEL=5 AMD_SERIALIZE_KERNEL=3",
}

// decodeWithoutHeader takes a line that looks like a row only by another writer's header.
func decodeWithoutHeader(line *format.Line, out *format.Records) { out.Add(format.Output, line) }

// isDatabase recognises SQLite, which rocprofv3 writes unless it is asked for CSV.
func isDatabase(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) }

func refuseDatabase(context.Context, format.File, func(*format.Record) error) error {
	return format.NoEvents("it is a SQLite database (to read rocpd and rpd, pass the format of package parse/rocpd to parse.Formats)")
}
