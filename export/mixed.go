package export

import (
	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

// mixed says which processes stand for several, and how to part them.
func (p *page) mixed(s *model.Summary) {
	var names []string
	for i := range s.Processes {
		if s.Processes[i].Mixed {
			names = append(names, s.Processes[i].Name)
		}
	}
	if len(names) == 0 {
		return
	}
	p.sentence(2, "The lines of several processes are mixed in "+display.List(names, listed)+" and cannot be told apart, "+
		"so no wait proves that work has finished, and memory is not added up. To part them, tag each rank's lines "+
		"(srun --label, mpirun --tag-output), give each a file (AMD_LOG_LEVEL_FILE), or print pids (AMD_LOG_LEVEL=5).", model.Position{})
}
