// Package pattern makes a log format from a format file, so that a program's own
// lines go on the timeline without any Go.
//
// It takes a TOML file of regular expressions, and gives a [format.Format] to pass to
// parse.Formats. It owns the file's grammar and the errors about it, and uses nothing
// but the public contract. The keys of the file are described in docs/define.md.
package pattern

import (
	"fmt"
	"io"
	"os"

	"github.com/tracemend/tracemend/parse/format"
)

// newestVersion is that of the format files that this release knows. It reads all earlier ones too.
const newestVersion = 1

// maxFile is far more than any format file, and keeps a log that was given by mistake from being read whole.
const maxFile = 1 << 20

// An Error is a mistake in a format file.
type Error struct {
	File    string
	Line    int    // from 1
	Problem string // what is wrong
	Example string // TOML that is right
}

// Error returns the place, the problem and the example, on one line.
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s; for example: %s", e.File, e.Line, e.Problem, e.Example)
}

// Load reads the format file at path. A mistake in it is an [*Error].
func Load(path string) (*format.Format, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is [Load] for the text of a format file. name is what errors call the file.
func Parse(name string, text []byte) (*format.Format, error) {
	if len(text) > maxFile {
		return nil, fmt.Errorf("%s: a format file is at most 1 MiB; is this the log?", name)
	}
	file, mistake := readFile(text)
	var d *definition
	if mistake == nil {
		d, mistake = compile(file)
	}
	if mistake != nil {
		mistake.File = name
		return nil, mistake
	}
	f := &format.Format{
		Name: file.Name, Application: true, Revision: file.digest, Daily: d.line.stamps.isDaily,
		Scan: d.line.scan, Decode: d.decode, Explain: d.line.explain,
	}
	if len(d.line.start.head) > 0 {
		f.Find = d.line.find
	}
	return f, nil
}
