package format_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
	"github.com/tracemend/tracemend/parse/format"
)

// A table of steps is this magic, a pair of bytes for each step with its start and
// end in seconds, and the pid in two bytes. So it has to be read from its end.
const tableMagic = "\x00STEPS\x01"

var table = format.Format{
	Name:   "step table",
	Claims: func(head []byte) bool { return bytes.HasPrefix(head, []byte(tableMagic)) },
	Read:   readTable,
}

func readTable(_ context.Context, file format.File, emit func(*format.Record) error) error {
	whole, err := file.Whole()
	if err != nil {
		return err
	}
	var pair [2]byte
	pidAt := whole.Size() - 2
	if _, err := whole.ReadAt(pair[:], pidAt); err != nil {
		return err
	}
	pid, count := int64(binary.BigEndian.Uint16(pair[:])), (pidAt-int64(len(tableMagic)))/2
	if count == 0 {
		return format.NoEvents("the table has no steps")
	}
	for step := range count {
		if _, err := whole.ReadAt(pair[:], int64(len(tableMagic))+2*step); err != nil {
			return err
		}
		const second = model.Time(time.Second)
		r := format.Record{
			Kind: format.Span, Category: model.CategoryMarker, Name: fmt.Sprint("step ", step+1), Line: step + 1, PID: pid,
			Clock: format.Boot, Time: model.Time(pair[0]) * second, End: model.Time(pair[1]) * second,
		}
		if err := emit(&r); err != nil {
			return err
		}
	}
	return nil
}

var threeStepTable = tableMagic + string([]byte{100, 101, 110, 112, 120, 123, 0, 7})

func TestAClaimedFileIsReadWhole(t *testing.T) {
	for name, contents := range packings(t, "steps.bin", threeStepTable) {
		t.Run(name, func(t *testing.T) {
			wantMarkers(t, readFiles(t, &table, map[string]string{name: contents}), threeMarkers...)
			wantMarkers(t, read(t, &table, contents), threeMarkers...)
		})
	}
}

func TestAClaimedFileStreamsFromItsFirstByte(t *testing.T) {
	f := table
	f.Read = func(_ context.Context, file format.File, emit func(*format.Record) error) error {
		contents, err := io.ReadAll(file)
		if err != nil || string(contents) != threeStepTable {
			return errors.Join(err, fmt.Errorf("read %q", contents))
		}
		return emit(&format.Record{Category: model.CategoryMarker, Name: file.Name, PID: 7})
	}
	wantMarkers(t, read(t, &f, gzipped(t, threeStepTable), parse.Name("steps")), "7 steps 0s")
}

func TestReadSaysWhyItHasNothing(t *testing.T) {
	_, err := parse.Read(t.Context(), strings.NewReader(tableMagic+"\x00\x07"), parse.Formats(&table))
	if !errors.Is(err, parse.ErrNoRecords) || !strings.Contains(err.Error(), "the table has no steps") {
		t.Errorf("got %v", err)
	}

	broken, f := errors.New("broken"), table
	f.Read = func(context.Context, format.File, func(*format.Record) error) error { return broken }
	if _, err := parse.Read(t.Context(), strings.NewReader(threeStepTable), parse.Formats(&f)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
