package model

import (
	"regexp"
	"strings"
	"sync"
)

// A traceback that was caught and printed looks exactly like one that ended the program. Only the output after it tells them apart.

// signsOfLife weighs the lines that follow an error.
type signsOfLife struct{ lines, weight int }

// The weight of a line, and how much of it shows that a program went on.
const (
	weightOfText       = 1  // it may be more of the message, or the job script's
	weightOfBar        = 3  // a progress bar is drawn once more as the program exits
	weightOfProgress   = 10 // another rank may get a step further before it notices
	weightOfConclusion = 30

	enoughAfterCaught   = 10
	enoughAfterUncaught = 30
)

// lineWeights is tried in order on a line in lower case, and the first that fits holds.
var lineWeights = sync.OnceValue(func() []lineWeight {
	return []lineWeight{
		// Process finished with exit code 0
		{regexp.MustCompile(`exit(?:ed with)? (?:code|status):? 0\b|\bexits successfully`), weightOfConclusion},
		// Frames, the source lines under them, and the tables of a launcher.
		{regexp.MustCompile(`^(?:\s\s|\t| ?#\d| ?frame #|wandb:|[-=*+|^~│╭╰])|[\]:)] {3,}\S|0x[0-9a-f]{6}|\.so\b`), 0},
		// The advice under an error: "Please retry with a smaller batch."
		{regexp.MustCompile(`\b(?:please|consider|you|your|see|if)\b`), 0},
		// Download failed, retrying in 5 s
		{regexp.MustCompile(`\b(?:retrying|falling back|fall(?:s|ing)? ?back to|continuing|skipping|recovered)\b`), weightOfConclusion},
		// What is printed as a program winds down.
		{regexp.MustCompile(`error|exception|traceback|fail|fatal|warn|kill|terminat|abort|signal|exit|shut|stop|clos|clean|destroy|cancel|\bdied|\bjob\b|srun|slurm`), 0},
		// 40%|####      | 4/10 [00:04<00:06, 1.0it/s]
		{regexp.MustCompile(`\d%\|`), weightOfBar},
		// Training complete.
		{regexp.MustCompile(`^ ?(?:all )?(?:done|finished|success|ok)\W*$|\b(?:training|run|evaluation|startup|tests?) (?:is |has )?(?:complete|finished|done|passed)|(?:completed|finished) successfully`), weightOfConclusion},
		// step 120 loss 0.31
		{regexp.MustCompile(`\b(?:step|iter|iteration|epoch|batch|loss|accuracy)\b\W{0,4}\d|\b200 ok\b|tokens?/s|\bit/s|running on|listening on|\bsav(?:ed|ing)\b`), weightOfProgress},
	}
})

type lineWeight struct {
	pattern *regexp.Regexp
	weight  int
}

func (s *signsOfLife) add(line string) {
	const (
		enough   = 256     // bytes; a line shows its kind by then
		maxLines = 1 << 14 // no wind-down is longer
	)
	s.lines++
	if s.lines > maxLines {
		s.weight += weightOfConclusion
		return
	}
	line = strings.ToLower(strings.TrimRight(line[:min(len(line), enough)], "\n"))
	for _, kind := range lineWeights() {
		if kind.pattern.MatchString(line) {
			s.weight += kind.weight
			return
		}
	}
	s.weight += weightOfText
}
