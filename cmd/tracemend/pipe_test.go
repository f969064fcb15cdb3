//go:build unix

package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// hungLog is that of a program that hangs in its second call.
const hungLog = `:3:hip_api.cpp :100 : 5000000001 us: [pid:700 tid:0x7f00]  hipMalloc ( 0x7ffc00000010, 4096 )
:3:hip_api.cpp :100 : 5000000002 us: [pid:700 tid:0x7f00] hipMalloc: Returned hipSuccess : 0x7f0000200000
:3:hip_api.cpp :100 : 5000000003 us: [pid:700 tid:0x7f00]  hipDeviceSynchronize (  )
`

func makeFifo(t *testing.T) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(name, 0o600))
	return name
}

// A pipeline is the command, reading a pipe that is not closed until the test ends.
type pipeline struct {
	*exec.Cmd
	pipe   *os.File
	stdout *bufio.Reader
	stderr bytes.Buffer
}

// startPipeline gives the command a pipe as "stdin", as a "fifo", or as a shell's "substitution".
func startPipeline(t *testing.T, kind string, args ...string) *pipeline {
	t.Helper()
	if signal.Ignored(syscall.SIGINT) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT) // or the command would inherit that
	}
	r, w, err := os.Pipe()
	must(t, err)
	p := &pipeline{Cmd: exec.CommandContext(t.Context(), "tracemend", args...), pipe: w}
	name := "-"
	switch kind {
	case "stdin":
		p.Stdin = r
	case "substitution":
		name, p.ExtraFiles = "/dev/fd/3", []*os.File{r}
	case "fifo":
		name = makeFifo(t)
	}
	p.Args, p.Stderr = append(p.Args, name), &p.stderr
	stdout, err := p.StdoutPipe()
	must(t, err)
	p.stdout = bufio.NewReader(stdout)
	must(t, p.Start())
	must(t, r.Close())
	if kind == "fifo" {
		must(t, w.Close())
		p.pipe, err = os.OpenFile(name, os.O_WRONLY, 0)
		must(t, err)
	}
	t.Cleanup(func() { _ = p.pipe.Close() }) // a test may have done so
	return p
}

// feed writes more output than a pipe holds, so that the command is surely reading, and then the log.
func (p *pipeline) feed(t *testing.T, zipped bool) {
	t.Helper()
	text := strings.Repeat("loading the model\n", 5000) + hungLog
	if !zipped {
		_, err := p.pipe.WriteString(text)
		must(t, err)
		return
	}
	zipper, err := gzip.NewWriterLevel(p.pipe, gzip.NoCompression)
	must(t, err)
	_, err = io.WriteString(zipper, text)
	must(t, err)
	must(t, zipper.Flush())
}

// end returns the rest of stdout, once the command has died of a signal.
func (p *pipeline) end(t *testing.T, sig syscall.Signal) string {
	t.Helper()
	out, err := io.ReadAll(p.stdout)
	must(t, err)
	diesOf(t, p.Wait(), sig)
	return string(out)
}

func mustHold(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.2000s", want, text)
		}
	}
}

func TestSignalEndsPipe(t *testing.T) {
	for _, kind := range []string{"stdin", "fifo", "substitution"} {
		for sig, zipped := range map[syscall.Signal]bool{syscall.SIGINT: false, syscall.SIGTERM: true} {
			t.Run(fmt.Sprint("summary ", kind, " ", sig), func(t *testing.T) {
				p := startPipeline(t, kind, "summary")
				p.feed(t, zipped)
				must(t, p.Process.Signal(sig))
				mustHold(t, p.end(t, sig), "ends inside a call", "hipDeviceSynchronize", ":5003")
			})
			t.Run(fmt.Sprint("convert ", kind, " ", sig), func(t *testing.T) {
				dir := t.TempDir()
				p := startPipeline(t, kind, "convert", "-o", filepath.Join(dir, "app.json"))
				p.feed(t, !zipped)
				must(t, p.Process.Signal(sig))
				p.end(t, sig)
				mustHold(t, tree(t, dir)["app.json"], `"hipMalloc"`, `"hipDeviceSynchronize"`, "\n]}\n")
				mustHold(t, p.stderr.String(), "hipDeviceSynchronize", "wrote ")
			})
		}
	}
}

// Ctrl-C reaches the program too, which may say more and close the pipe. timeout(1) sends its signal twice.
func TestSignalKeepsLastWords(t *testing.T) {
	p := startPipeline(t, "stdin", "summary", "--json")
	p.feed(t, false)
	must(t, p.Process.Signal(syscall.SIGTERM))
	time.Sleep(time.Millisecond)
	must(t, p.Process.Signal(syscall.SIGTERM))
	_, err := p.pipe.WriteString("saving a checkpoint\n")
	must(t, err)
	must(t, p.pipe.Close())
	mustHold(t, p.end(t, syscall.SIGTERM), "saving a checkpoint")
}

func TestSignalEndsPipeThatKeepsFlowing(t *testing.T) {
	for _, pause := range []time.Duration{0, 20 * time.Millisecond} {
		p := startPipeline(t, "stdin", "summary")
		p.feed(t, false)
		must(t, p.Process.Signal(syscall.SIGTERM))
		for err := error(nil); err == nil; time.Sleep(pause) {
			_, err = p.pipe.WriteString(strings.Repeat("still here\n", 1000))
		}
		mustHold(t, p.end(t, syscall.SIGTERM), "hipDeviceSynchronize")
	}
}

func TestOpenServesWhatASignalEnded(t *testing.T) {
	const ui = "http://127.0.0.1:1" // it is only an origin, and is never contacted
	start := func() (*pipeline, string) {
		p := startPipeline(t, "stdin", "open", "--no-browser", "--port", "0", "--ui", ui)
		p.feed(t, false)
		must(t, p.Process.Signal(syscall.SIGINT))
		line, err := p.stdout.ReadString('\n')
		must(t, err)
		_, address, _ := strings.Cut(strings.TrimSpace(line), "?url=")
		return p, address
	}
	p, address := start()
	fetchAs(t, ui, address)
	p.end(t, syscall.SIGINT)
	mustHold(t, p.stderr.String(), "hipDeviceSynchronize")

	p, _ = start()
	kill(t, p.Cmd, syscall.SIGINT) // the second signal gives up waiting for the page
}

func TestSignalEndsOpenAfterItsPipeClosed(t *testing.T) {
	p := startPipeline(t, "stdin", "open", "--no-browser", "--port", "0")
	p.feed(t, false)
	must(t, p.pipe.Close())
	_, err := p.stdout.ReadString('\n')
	must(t, err)
	kill(t, p.Cmd, syscall.SIGTERM)
}

// Nobody reads this trace from stdout, so the command would never finish it.
func TestSignalAbortsWorkOnFiles(t *testing.T) {
	name := filepath.Join(t.TempDir(), "app.log")
	must(t, os.WriteFile(name, []byte(strings.Repeat(hungLog, 3000)), 0o666))
	cmd := exec.CommandContext(t.Context(), "tracemend", "convert", name, "--format", "chrome", "-o", "-")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	must(t, err)
	kill(t, cmd, syscall.SIGTERM)
}
