package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime/pprof"

	"github.com/tracemend/tracemend/export"
	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// writeProfile prints a processor profile of converting each kind of log, which guides the compiler.
// It holds local paths, which tools/scrub takes out.
func writeProfile(s *settings) error {
	var logs [][]byte
	for _, format := range loggen.Formats {
		logs = append(logs, s.generate(format, "", s.megabytes))
	}
	for _, damage := range timedDamage {
		logs = append(logs, s.generate(loggen.HIP, damage, s.megabytes))
	}
	logs = append(logs, shaped(loggen.MuchOutput)(s, s.megabytes), consoleLog(s, s.megabytes), kinetoText(s, s.megabytes))
	logs = append(logs, logs[0], logs[0], logs[0]) // HIP's speed matters most
	err := pprof.StartCPUProfile(os.Stdout)
	for _, text := range logs {
		err = errors.Join(err, convert(text, export.Perfetto), convert(text, export.Perfetto))
	}
	err = errors.Join(err, convert(logs[0], export.Chrome))
	pprof.StopCPUProfile()
	return err
}

func convert(text []byte, write func(io.Writer, *model.Trace) error) error {
	trace, err := parse.Read(context.Background(), bytes.NewReader(text))
	if err != nil {
		return err
	}
	return write(io.Discard, trace)
}
