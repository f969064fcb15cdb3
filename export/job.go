package export

import (
	"strconv"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

// job writes the sentence on a job that alarms or has outlived a failure, and returns the other findings.
func (p *page) job(s *model.Summary) []model.Finding {
	if s.Job != nil && s.Job.Urgency == 1 {
		p.jobSentence(s.Job)
	}
	if !s.Job.Alarms() || s.Findings[0].Text != s.Job.Text {
		return s.Findings
	}
	p.jobSentence(s.Job)
	return s.Findings[1:]
}

func (p *page) jobSentence(j *model.Job) {
	p.sentence(2, "job: "+display.Clip(j.Text, 4*p.width), j.Position)
}

// jobAdvice writes what is left to say of a job, after the findings. A quiet one is worth a line only if it singles out a rank.
func (p *page) jobAdvice(j *model.Job) {
	if j == nil {
		return
	}
	if j.Urgency == 0 && j.Line != 0 {
		p.jobSentence(j)
	}
	if j.Rerun == "" {
		return
	}
	advice := "To find the rank, rerun with "
	if len(j.Suspects) > 0 {
		suspects := make([]string, len(j.Suspects))
		for i, rank := range j.Suspects {
			suspects[i] = "rank " + strconv.Itoa(rank)
		}
		advice = "Suspected, not proven: " + display.List(suspects, listed) + ". To settle it, rerun with "
	}
	p.sentence(2, advice+j.Rerun, model.Position{})
}
