package tracetest

import (
	"bytes"
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

//go:embed query.js
var queryScript string

// CleanSQL returns no rows for a trace that was imported without loss. Some
// statistics that mean lost data have only the severity "info".
const CleanSQL = `SELECT name, idx, severity, value FROM stats WHERE value > 0 AND (severity != 'info'
	OR name GLOB 'track_*' OR name GLOB 'flow_*' OR name GLOB '*tokenizer*' OR name GLOB '*skipped*')`

// A Writer is export.Perfetto or export.Chrome.
type Writer = func(io.Writer, *model.Trace) error

// Query loads a trace into the real trace processor that TRACEMEND_PERFETTO names,
// and returns the rows of each query. NULL is `\N`.
func Query(t *testing.T, trace *model.Trace, write Writer, queries ...string) [][][]string {
	t.Helper()
	return QueryEach(t, []*model.Trace{trace}, write, queries...)[0]
}

// QueryEach is Query for each of several traces, with one start of the processor.
func QueryEach(t *testing.T, traces []*model.Trace, write Writer, queries ...string) [][][][]string {
	t.Helper()
	build, dir := Env(t, "TRACEMEND_PERFETTO"), t.TempDir()
	var args []string
	add := func(name string, contents []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, name)
	}
	add("query.js", []byte(queryScript))
	for i, trace := range traces {
		add("trace"+strconv.Itoa(i), Bytes(t, trace, write))
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "node", slices.Concat(args, []string{"--"}, queries)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "PERFETTO_UI_DIR="+build), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, ": ", stderr.String())
	}
	tables := splitTables(string(out))
	if len(tables) != len(traces)*len(queries) {
		t.Fatalf("%d tables for %d queries on %d traces", len(tables), len(queries), len(traces))
	}
	return slices.Collect(slices.Chunk(tables, len(queries)))
}

// Bytes returns what write makes of a trace.
func Bytes(t T, trace *model.Trace, write Writer) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := write(&data, trace); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func splitTables(out string) (tables [][][]string) {
	unescape := strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
	var rows [][]string
	for line := range strings.Lines(out) {
		if line == "\\E\n" {
			tables, rows = append(tables, rows), nil
			continue
		}
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i := range row {
			row[i] = unescape.Replace(row[i])
		}
		rows = append(rows, row)
	}
	return tables
}
