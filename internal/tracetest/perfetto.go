package tracetest

import (
	"bytes"
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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
func Query(t *testing.T, trace *model.Trace, write Writer, queries ...string) (results [][][]string) {
	t.Helper()
	build, dir := Env(t, "TRACEMEND_PERFETTO"), t.TempDir()
	var data, stderr bytes.Buffer
	if err := write(&data, trace); err != nil {
		t.Fatal(err)
	}
	for name, contents := range map[string][]byte{"trace": data.Bytes(), "query.js": []byte(queryScript)} {
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "node", append([]string{"query.js", "trace"}, queries...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "PERFETTO_UI_DIR="+build), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err, ": ", stderr.String())
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r")
	for table := range strings.SplitSeq(strings.TrimSuffix(string(out), "\n"), "\n\n") {
		var rows [][]string
		for _, line := range strings.Split(table, "\n")[1:] {
			row := strings.Split(line, "\t")
			for i := range row {
				row[i] = unescape.Replace(row[i])
			}
			rows = append(rows, row)
		}
		results = append(results, rows)
	}
	return results
}
