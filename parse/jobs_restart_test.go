package parse_test

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

func TestARestartedJobWentOn(t *testing.T) {
	const (
		notice = "E0104 14:40:42.451000 99 torch/distributed/elastic/multiprocessing/api.py:1002] failed (exitcode: 1) local_rank: 1 (pid: 101) of binary: python\n"
		steps  = "step 0 loss 1.0\nstep 1 loss 0.5\nstep 2 loss 0.3\n"
	)
	attempt := steps + jobRaises(1, "KeyError: 'x'") + notice
	for name, c := range map[string]struct {
		log     string
		urgency int
	}{
		"steps follow":            {attempt + steps, 1},
		"after two attempts":      {attempt + attempt + steps, 1},
		"collectives follow":      {attempt + strings.ReplaceAll(jobCalls([]int{1, 2}, []int{1, 2}), ":10", ":20"), 1},
		"after a fault":           {jobRaises(1, consoleIllegal) + notice + steps, 1},
		"after a hang":            {jobWaiters("BARRIER", 0, 1) + notice + steps, 1},
		"nothing follows":         {attempt + "Done\n", 3},
		"the last attempt failed": {attempt + attempt, 3},
		"it fails again":          {attempt + steps + jobRaises(1, "KeyError: 'x'"), 3},
		"the launcher gave up":    {attempt + jobExit(1, 1) + steps, 3},
	} {
		s := model.Summarize(read(t, []byte(c.log)))
		saysSo := strings.HasPrefix(textOfSummary(t, s), "Verdict\n  job: it was restarted and went on")
		if s.Job.Urgency != c.urgency || s.MostUrgent().Urgency != c.urgency || saysSo != (c.urgency == 1) {
			t.Errorf("%s: got %+v and %+v", name, s.Job, s.MostUrgent())
		}
	}
}
