package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracemend/tracemend/internal/loggen"
)

func rocprofJob() job {
	return job{name: "rocprof folder", input: markedToolLog, args: toPerfetto, pack: rocprofFolder}
}

// markedToolLog returns the lines of the tracer tool, with a rocTX range around each launch.
func markedToolLog(s *settings, megabytes float64) (text []byte) {
	const shareOfRanges = 0.14
	for line := range bytes.Lines(s.generate(loggen.Tool, "", megabytes*(1-shareOfRanges))) {
		text = append(text, line...)
		if bytes.Contains(line, []byte(" kernel=")) {
			words := bytes.SplitN(line, []byte(" "), 3)
			begin, end, _ := bytes.Cut(words[0], []byte(":"))
			text = fmt.Appendf(text, "%s %s 1:0:\"layer %d\"\n%s %[2]s 2:0:\"\"\n", begin, words[1], len(line)%24, end)
		}
	}
	return text
}

// rocprofFolder sorts the lines of the tracer tool into the files that rocprof v1 writes.
func rocprofFolder(dir string, text []byte) (string, error) {
	files := map[string][]byte{}
	for line := range bytes.Lines(text) {
		words := bytes.SplitN(line, []byte(" "), 3)
		name := "hip_api_trace.txt"
		switch {
		case len(words) < 3 || line[0] < '1' || line[0] > '9':
			continue // a header, which only the console has
		case !bytes.Contains(words[0], []byte(":")):
			name = "roctx_trace.txt"
		case bytes.IndexByte(words[1], ':') == 1: // a device, where a call has its pid
			name = "hcc_ops_trace.txt"
		}
		files[name] = append(files[name], line...)
	}
	dir = filepath.Join(dir, "rocprof")
	err := os.Mkdir(dir, 0o777)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return dir, err
}
