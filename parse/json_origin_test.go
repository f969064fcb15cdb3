package parse_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

func TestOurJSONCitesWhatCanBeLookedUp(t *testing.T) {
	const log = "../testdata/hip.log"
	trace, err := parse.Files(t.Context(), []string{log})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "a.json")
	cited := func(json []byte) model.Position {
		err := os.WriteFile(path, json, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		summary, err := parse.Summarize(t.Context(), []string{path})
		if err != nil {
			t.Fatal(err)
		}
		return summary.MostUrgent().Position
	}
	json := tracetest.Bytes(t, trace, export.Chrome)
	if got := cited(json); got != (model.Position{File: log, Line: 73}) {
		t.Errorf("with the log's name, it cites %v", got)
	}
	json = regexp.MustCompile(`"file":"[^"]*",`).ReplaceAll(json, nil)
	got := cited(json)
	if line := bytes.Split(json, []byte("\n"))[got.Line-1]; got.File != path || !bytes.Contains(line, []byte(`"cat":"fault"`)) {
		t.Errorf("without it, it cites %v, which is %s", got, line)
	}
}

func TestOurJSONKeepsThatProcessesAreMixed(t *testing.T) {
	trace := read(t, []byte(whoseLines("", 0, whoseStart, whoseStart, whoseLaunch("a"), whoseWait)))
	if p := model.Summarize(read(t, tracetest.Bytes(t, trace, export.Chrome))).Processes[0]; !p.Mixed {
		t.Errorf("got %+v", p)
	}
}
