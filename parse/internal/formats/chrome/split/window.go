package split

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

const (
	readSize = 256 << 10
	// keyRoom is enough to tell what comes next from the first key.
	keyRoom = 4 << 10
	// lookahead bounds an event that can be mended. Call stacks make the largest, of some tens of kilobytes.
	lookahead = 1 << 20
	// maxValue bounds a sound event or member. VizTracer's holds the source of the whole program.
	maxValue = 256 << 20
)

// A window is the part of a stream that has been read and not yet taken.
type window struct {
	r      io.Reader
	data   []byte
	text   string // the same bytes
	line   int64  // of its start
	offset int64
	ended  bool
	err    error
	probe  probe
	// refusedUpTo is how far the library had come when it last refused a value.
	refusedUpTo int64
}

// need reads until the window holds n bytes, or the stream ends.
func (w *window) need(n int) {
	if len(w.data) >= n || w.ended {
		return
	}
	// Pieces point into the old memory, so it is left as it is.
	data := make([]byte, len(w.data), max(2*n, readSize))
	copy(data, w.data)
	for len(data) < cap(data) && !w.ended {
		got, err := w.r.Read(data[len(data):cap(data)])
		data, w.ended = data[:len(data)+got], err != nil
		if !errors.Is(err, io.EOF) {
			w.err = err
		}
	}
	w.data, w.text = data, lex.View(data)
}

func (w *window) advance(n int) {
	w.line += int64(strings.Count(w.text[:n], "\n"))
	w.data, w.text, w.offset = w.data[n:], w.text[n:], w.offset+int64(n)
}

// skipSpace reports whether anything follows.
func (w *window) skipSpace() bool {
	for {
		w.need(keyRoom)
		n := pastSpace(w.text, 0)
		if n == 0 {
			return w.text != ""
		}
		w.advance(n)
	}
}

// valueSize returns the size of the value that the window starts with, or 0 if the library refuses it.
// Some of what follows the value is then in the window too.
func (w *window) valueSize() int {
	// Events that each lack their end seem to nest, and the library would go through all of them for each.
	if w.offset+keyRoom < w.refusedUpTo {
		w.need(lookahead)
		end, _ := w.resumption()
		size, _, _ := w.probe.size(w.data[:end])
		return size
	}
	for {
		size, reached, isCut := w.probe.size(w.data)
		needsMore := isCut || size == len(w.data)
		if !needsMore || w.ended || len(w.data) >= maxValue {
			if size == 0 {
				w.refusedUpTo = w.offset + reached
			}
			return size
		}
		w.need(len(w.data) + 1)
	}
}

// A probe asks the library where a value ends.
type probe struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
}

var allowRepeats = []jsontext.Options{jsontext.AllowDuplicateNames(true)}

// size returns the length of the value at the start of data, or else 0 and how
// far the library came. isCut says that only the end of the value is missing.
func (p *probe) size(data []byte) (size int, reached int64, isCut bool) {
	p.buffer = *bytes.NewBuffer(data)
	p.decoder.Reset(&p.buffer, allowRepeats...)
	_, err := p.decoder.ReadValue()
	if err == nil {
		return int(p.decoder.InputOffset()), 0, false
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if ok {
		reached = syntax.ByteOffset
	}
	return 0, reached, errors.Is(err, io.ErrUnexpectedEOF)
}
