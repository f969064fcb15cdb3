package format_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/tracemend/tracemend"

// goCommand runs the go command in a folder, with no network, and returns its output.
func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "GOFLAGS=-pgo=off", "GOPROXY=off", "GOWORK=off")
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return string(out)
}

// tornTest is the other module's test of the format in example_test.go.
const tornTest = `package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/format/formattest"
)

func TestTorn(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&log, "8120.%06d [4312] step %d begin\n", 997*i, i)
		fmt.Fprintf(&log, "8120.%06d [4312] step %d end\n", 997*i+613, i)
	}
	score := formattest.Check(t, formattest.Config{Format: &steps, Samples: []string{log.String()}})
	if score.Events != 4000 || score.Recovered < 3990 {
		t.Error(score)
	}
}
`

func TestAnotherModuleCanDefineAFormat(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// It requires the same versions as this module, so they are in the module cache.
	goMod := strings.Replace(read("go.mod"), module, "example.com/format", 1)
	goMod += fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, root)
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"go.mod":          goMod,
		"go.sum":          read("go.sum"),
		"example_test.go": read("parse/format/example_test.go"),
		"torn_test.go":    tornTest,
	})
	out := goCommand(t, dir, "test", "-v", "-vet=off", ".")
	for _, name := range []string{"TestTorn", "Example"} {
		if !strings.Contains(out, "--- PASS: "+name) {
			t.Errorf("%s did not run:\n%s", name, out)
		}
	}
}
