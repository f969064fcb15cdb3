package collective_test

import (
	"testing"

	"github.com/tracemend/tracemend/internal/loggen"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/format/formattest"
	"github.com/tracemend/tracemend/parse/internal/formats/collective"
)

func TestTornLinesComeBack(t *testing.T) {
	job := loggen.Training{Ranks: 8, Steps: 300, Mishap: loggen.NoMishap}
	score, err := formattest.Tear(t.Context(), formattest.Config{Format: &collective.NCCL, Log: job.DebugFile, Writers: job.Ranks})
	if err != nil || score.Recovered != score.Events || len(score.Invented) > 0 {
		t.Error(score, err, score.Invented[:min(len(score.Invented), 3)])
	}
}

var otherLines = []string{
	"Epoch 3:  41%|####      | 366/903 [5:15:39<6:53:09, 46.16s/it]",
	"2026-01-04 11:30:03,681 INFO step 120 loss=0.3141 lr=0.0001",
	"RuntimeError: shape '[4, 8]' is invalid for input of size 30",
	"[W104 11:29:42.566375494 socket.cpp:207] [c10d] The hostname of the client socket cannot be retrieved. err=-3",
	"export NCCL_DEBUG=INFO  # prints NCCL INFO lines",
	"12:30:45 [3] worker ready",
}

func TestOtherTextIsNoRecord(t *testing.T) {
	for _, f := range []*format.Format{&collective.NCCL, &collective.PyTorch} {
		for _, line := range otherLines {
			if f.Scan(line).Is != format.None || f.Find(line) >= 0 {
				t.Errorf("%s takes %s", f.Name, line)
			}
		}
	}
}

func BenchmarkOtherText(b *testing.B) {
	for name, f := range map[string]*format.Format{"NCCL": &collective.NCCL, "PyTorch": &collective.PyTorch} {
		b.Run(name+"/Scan", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.Scan(otherLines[i&1])
			}
		})
		b.Run(name+"/Find", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.Find(otherLines[i&1])
			}
		})
	}
}
