package unwrap

import (
	"slices"
	"strings"

	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// A continuation is the start of a line whose wrapper says that more follows.
type continuation struct {
	writer *scan.Writer
	stream string
	text   []byte
	number int64
}

// continuations are those that wait for their rest.
type continuations []continuation

// maxContinuations bounds the search for a writer's unfinished line.
const maxContinuations = 1024

// clone returns a copy that can grow without a change to list.
func (list continuations) clone() continuations {
	list = slices.Clone(list)
	for i := range list {
		list[i].text = slices.Clip(list[i].text)
	}
	return list
}

// join adds text to what came before it on a stream of l's writer. If more is to come, it keeps
// the result and reports false. Otherwise it returns the whole, and the line that began it.
func (list *continuations) join(l *scan.Line, stream, text string, more bool) (whole string, number int64, done bool) {
	for i := range *list {
		c := &(*list)[i]
		if c.writer != l.Writer || c.stream != stream {
			continue
		}
		c.text = append(c.text, text...)
		if more && len(c.text) < chunk.MaxLine {
			return "", 0, false
		}
		whole, number = string(c.text), c.number
		*list = slices.Delete(*list, i, i+1)
		return whole, number, true
	}
	if !more || len(*list) == maxContinuations {
		return text, l.Number, true
	}
	*list = append(*list, continuation{l.Writer, strings.Clone(stream), []byte(text), l.Number})
	return "", 0, false
}
