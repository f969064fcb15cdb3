package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/parse"
)

// A job is one row of the table: an input, and what is done with it.
type job struct {
	name  string
	input func(s *settings, megabytes float64) []byte
	args  string // of the command; IN is the input and OUT a name to write to
	pack  func(dir string, text []byte) (string, error)
}

const toPerfetto = "convert IN -o OUT.pftrace"

func generated(format loggen.Format, damage loggen.Damage) func(*settings, float64) []byte {
	return func(s *settings, megabytes float64) []byte { return s.generate(format, damage, megabytes) }
}

func shaped(shape loggen.Shape) func(*settings, float64) []byte {
	return func(_ *settings, megabytes float64) []byte { return loggen.Awkward(shape, int(megabytes*5000)) }
}

func jobs() (all []job) {
	hip := generated(loggen.HIP, "")
	for _, format := range loggen.Formats {
		all = append(all, job{string(format), generated(format, ""), toPerfetto, nil})
	}
	all = append(all,
		job{"hip, to JSON", hip, "convert IN -o OUT.json", nil},
		job{"hip, summary", hip, "summary IN", nil},
		job{"hip, split", hip, toPerfetto + " --split 100000", nil},
		job{"hip, last second", hip, toPerfetto + " --from -1s", nil},
		job{"hip, gzip", hip, toPerfetto, compressed(func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil })},
		job{"hip, zstd", hip, toPerfetto, compressed(func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) })},
		job{"hip, 64 ranks", hip, toPerfetto, ranks},
		job{"hip, batch of 2,000", hip, "batch IN -o OUT", archive(2000)},
		job{"hip, batch of 20,000", hip, "batch IN -o OUT", archive(20000)},
	)
	for _, damage := range []loggen.Damage{loggen.WholeLines, loggen.Wrapped, loggen.GluedOutput, loggen.Blocks, loggen.Pieces} {
		all = append(all, job{"hip, " + string(damage), generated(loggen.HIP, damage), toPerfetto, nil})
	}
	for _, shape := range loggen.Shapes {
		all = append(all, job{string(shape), shaped(shape), toPerfetto, nil})
	}
	return all
}

// speed times the command and the library beside mawk, on a large input and one a tenth its size.
func speed(s *settings) error {
	dir, err := os.MkdirTemp("", "tracemend-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is the system's temporary folder
	command := filepath.Join(dir, "tracemend")
	if _, _, err := run("go", "build", "-o", command, "github.com/tracemend/tracemend/cmd/tracemend"); err != nil {
		return err
	}
	fmt.Println("| Input | MB | mawk, s | Command, s | × mawk | Library, s | Peak MB | Output MB | × a tenth of the input |\n|---|---|---|---|---|---|---|---|---|")
	for _, j := range jobs() {
		if !s.only.MatchString(j.name) {
			continue
		}
		small, err := s.measure(j, command, s.megabytes/10)
		if err != nil {
			return err
		}
		r, err := s.measure(j, command, s.megabytes)
		if err != nil {
			return err
		}
		library := ""
		if r.library > 0 {
			library = fmt.Sprintf("%.2f", r.library)
		}
		fmt.Printf("| %s | %.0f | %.2f | %.2f | %.1f | %s | %.0f | %.1f | %.1f |\n",
			j.name, r.input/1e6, r.mawk, r.command, r.command/r.mawk, library, r.peak/1e6, r.output/1e6, r.command/small.command)
		if r.files > 0 {
			fmt.Printf("| creating those files alone | | | %.2f | | | | | |\n", r.files)
		}
	}
	if s.only.MatchString("10 kB") {
		r, err := s.measure(jobs()[0], command, -1)
		fmt.Printf("\nA log of 10 kB, start to exit: %.1f ms\n", r.command*1e3)
		return err
	}
	return nil
}

type result struct{ input, mawk, command, library, peak, output, files float64 }

// measure runs one job, and mawk in turn with it. A negative size means 10 kB.
func (s *settings) measure(j job, command string, megabytes float64) (r result, err error) {
	dir, err := os.MkdirTemp(filepath.Dir(command), "job")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // speed removes it too
	text := j.input(s, max(megabytes, 0.01))
	if megabytes < 0 {
		text = text[:bytes.LastIndexByte(text[:10_000], '\n')+1]
	}
	plain := filepath.Join(dir, "log")
	input, size := plain, len(text)
	if err = os.WriteFile(plain, text, 0o666); err == nil && j.pack != nil {
		input, err = j.pack(dir, text)
	}
	var mawk, whole, library []float64
	for i := 0; i < s.runs && err == nil; i++ {
		runtime.GC()
		out := filepath.Join(dir, "out"+strconv.Itoa(i))
		yardstick, _, errMawk := run("mawk", "{n+=NF}END{print n}", plain)
		errDir := os.Mkdir(out, 0o777)
		took, peak, errCommand := timed(command, strings.NewReplacer("IN", input, "OUT", filepath.Join(out, "t")).Replace(j.args))
		mawk, whole, r.peak = append(mawk, yardstick), append(whole, took), max(r.peak, peak)
		if r.output, err = sizeOf(out), errors.Join(errMawk, errDir, errCommand); strings.HasPrefix(j.args, "batch") && i == 0 {
			r.files = copyTime(out)
		}
		if err = errors.Join(err, os.RemoveAll(out)); err == nil && j.args == toPerfetto {
			took, err = inProcess(input)
			library = append(library, took)
		}
	}
	r.input, r.mawk, r.command, r.library = float64(size), median(mawk), median(whole), median(library)
	return r, err
}

func median(v []float64) float64 {
	if slices.Sort(v); len(v) == 0 {
		return 0
	}
	return v[len(v)/2]
}

func run(name string, args ...string) (seconds float64, stderr string, err error) {
	cmd := exec.CommandContext(context.Background(), name, args...)
	var text strings.Builder
	cmd.Stderr = &text
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, "", fmt.Errorf("%s: %w: %s", name, err, &text)
	}
	return time.Since(start).Seconds(), text.String(), nil
}

// timed runs the command under GNU time. Asked directly, the kernel would report our own peak for the child.
func timed(command, args string) (seconds, peak float64, err error) {
	seconds, stderr, err := run("time", append([]string{"-f", "%M", command}, strings.Fields(args)...)...)
	if err != nil {
		return 0, 0, err
	}
	words := strings.Fields(stderr)
	peak, err = strconv.ParseFloat(words[len(words)-1], 64)
	return seconds, peak * 1024, err
}

func inProcess(input string) (float64, error) {
	start := time.Now()
	trace, err := parse.Files(context.Background(), []string{input})
	if err == nil {
		err = export.Perfetto(io.Discard, trace)
	}
	return time.Since(start).Seconds(), err
}

func sizeOf(dir string) (total float64) {
	_ = filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error { // what cannot be read has no size
		if err == nil && !info.IsDir() {
			total += float64(info.Size())
		}
		return err
	})
	return total
}

// copyTime returns how long it takes to create the files of dir again.
func copyTime(dir string) float64 {
	start := time.Now()
	if os.CopyFS(dir+"-copy", os.DirFS(dir)) != nil {
		return 0
	}
	return time.Since(start).Seconds()
}

func compressed(open func(io.Writer) (io.WriteCloser, error)) func(string, []byte) (string, error) {
	return func(dir string, text []byte) (string, error) {
		var packed bytes.Buffer
		w, err := open(&packed)
		if err != nil {
			return "", err
		}
		_, err = w.Write(text)
		name := filepath.Join(dir, "packed")
		return name, errors.Join(err, w.Close(), os.WriteFile(name, packed.Bytes(), 0o666))
	}
}

// shares cuts text at newlines into n logs of about one size.
func shares(text []byte, n int) (logs [][]byte) {
	for ; n > 0; n-- {
		end := len(text) / n
		end += bytes.IndexByte(text[end:], '\n') + 1
		logs, text = append(logs, text[:end]), text[end:]
	}
	return logs
}

func ranks(dir string, text []byte) (string, error) {
	dir = filepath.Join(dir, "ranks")
	err := os.Mkdir(dir, 0o777)
	for i, log := range shares(text, 64) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("rank%d.log", i)), log, 0o666))
	}
	return dir, err
}

func archive(members int) func(string, []byte) (string, error) {
	return func(dir string, text []byte) (string, error) {
		var packed bytes.Buffer
		w := tar.NewWriter(&packed)
		for i, log := range shares(text, members) {
			if err := w.WriteHeader(&tar.Header{Name: fmt.Sprintf("job%d.log", i), Size: int64(len(log)), Mode: 0o644}); err != nil {
				return "", err
			}
			if _, err := w.Write(log); err != nil {
				return "", err
			}
		}
		name := filepath.Join(dir, "logs.tar")
		return name, errors.Join(w.Close(), os.WriteFile(name, packed.Bytes(), 0o666))
	}
}
