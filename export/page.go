package export

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/internal/display"
	"github.com/tracemend/tracemend/model"
)

type page struct {
	strings.Builder
	width int
	short bool // files go by their base names
}

func shortFileNames(inputs []model.Input) bool {
	seen := map[string]bool{}
	for _, in := range inputs {
		seen[filepath.Base(in.Name)] = true
	}
	return len(seen) == len(inputs)
}

func (p *page) heading(text string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(display.Clip(text, p.width) + "\n")
}

// item writes one entry and its position, which moves to a line of its own if both cannot fit.
func (p *page) item(indent int, text string, at model.Position) {
	pad, where := strings.Repeat(" ", indent), ""
	if p.short {
		at.File = filepath.Base(at.File)
	}
	if at.Line > 0 {
		where = "  " + display.Safe(at.Where())
	}
	room := p.width - indent - utf8.RuneCountInString(where)
	if room < 48 && len(text) > room {
		room, where = p.width-indent, "\n"+pad+where
	}
	p.WriteString(pad + display.Name(text, room) + where + "\n")
}

// sentence writes text that must not be cut, over as many lines as it takes.
func (p *page) sentence(indent int, text string, at model.Position) {
	if p.short {
		at.File = filepath.Base(at.File)
	}
	words := strings.Fields(display.Safe(text))
	if at.Line > 0 {
		words = append(words, " "+display.Safe(at.Where()))
	}
	line := strings.Repeat(" ", indent)
	for i, word := range words {
		if i > 0 && len(line)+1+len(word) > p.width {
			p.WriteString(line + "\n")
			line = strings.Repeat(" ", indent+1)
		}
		if i > 0 {
			line += " "
		}
		line += display.Clip(word, p.width-indent-2)
	}
	p.WriteString(line + "\n")
}

func (p *page) more(indent int, total int64, shown int) {
	if rest := total - int64(shown); rest > 0 {
		p.item(indent, fmt.Sprintf("and %d more", rest), model.Position{})
	}
}
