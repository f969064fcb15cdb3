//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// servedBy returns what "open" gives to the page for a file.
func servedBy(t *testing.T, name string) []byte {
	t.Helper()
	const ui = "http://127.0.0.1:1" // it is only an origin, and is never contacted
	cmd := exec.CommandContext(t.Context(), "tracemend", "open", "--no-browser", "--port", "0", "--ui", ui, name)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	_, address, _ := strings.Cut(strings.TrimSpace(line), "?url=")
	trace := fetchAs(t, ui, address)
	must(t, cmd.Wait())
	return trace
}

// fetchAs fetches a trace as the page of a UI does.
func fetchAs(t *testing.T, ui, address string) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	request.Header.Set("Origin", ui)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	trace, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusOK || len(trace) == 0 {
		t.Errorf("%s, %d bytes", response.Status, len(trace))
	}
	return trace
}

func TestOpenMendsOnlyAnotherToolsJSON(t *testing.T) {
	dir := t.TempDir()
	theirs, ours := filepath.Join(dir, "theirs.json"), filepath.Join(dir, "ours.json")
	must(t, os.WriteFile(theirs, []byte(`{"traceEvents":[{"ph":"X","name":"a "b"","pid":1,"tid":1,"ts":1,"dur":1},{"ph`), 0o600))
	output(t, "tracemend", "convert", theirs, "-o", dir)
	output(t, "tracemend", "convert", theirs, "-o", ours)
	for shown, like := range map[string]string{theirs: filepath.Join(dir, "theirs.pftrace"), ours: ours} {
		want, err := os.ReadFile(like)
		must(t, err)
		if !bytes.Equal(servedBy(t, shown), want) {
			t.Errorf("%s is not shown as %s", shown, like)
		}
	}
}
