// Package split cuts trace-event JSON into its events, and mends those that the JSON library refuses.
//
// It takes a stream of any length, whole or broken, and gives batches of pieces: events, the
// other members of each document, and damage. The text of an event or a member is valid JSON.
// It owns a window on the stream, whose memory it never reuses, so pieces may be kept.
package split

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A Piece is one thing that the stream holds.
type Piece struct {
	Kind Kind
	Name string // of a Member, or the model.DamageKind of Damage
	Text string // a JSON value, or the evidence of Damage
	Line int64
}

// Kind says what a piece is.
type Kind uint8

// The kinds of piece.
const (
	Event    Kind = iota
	Member        // of the document, beside its events
	Damage        // comes before the piece that was mended, if there is one
	Document      // another document starts here
)

// A Splitter cuts one stream.
type Splitter struct {
	window
	state  state
	depth  int  // how many of the document's own brackets are open
	isBare bool // the list of events is the whole document
	isOpen bool // that list has no brackets: each line is an event
	pieces []Piece

	wantsComma bool // a value came last
	mayEnd     bool // no comma came last
}

// A state takes the next piece from text that is not empty, and returns the state after it.
type state func(*Splitter) state

// New returns a splitter of r.
func New(r io.Reader) *Splitter {
	return &Splitter{window: window{r: r, line: 1}, state: (*Splitter).document}
}

// Err returns the error that ended the stream, unless that was its end.
func (s *Splitter) Err() error { return s.err }

// batchSize is how many pieces are worth a turn on another goroutine.
const batchSize = 512

// Batches yields all the pieces, in order.
func (s *Splitter) Batches() iter.Seq[[]Piece] {
	return func(yield func([]Piece) bool) {
		for s.skipSpace() {
			s.state = s.state(s)
			if len(s.pieces) < batchSize {
				continue
			}
			if !yield(s.pieces) {
				return
			}
			s.pieces = make([]Piece, 0, batchSize+batchSize/8)
		}
		if s.depth > 0 {
			s.cutShort(0)
		}
		yield(s.pieces)
	}
}

func (s *Splitter) add(kind Kind, name, text string) {
	s.pieces = append(s.pieces, Piece{kind, name, text, s.line})
}

// report adds damage that lies in the next n bytes. It gives their offset, since a whole trace may be one line.
func (s *Splitter) report(kind model.DamageKind, what string, n int) {
	const maxShown = 1 << 10
	text := fmt.Sprintf("%s at byte %d", what, s.offset)
	shown := strings.Trim(lex.Clip(s.text[:n], maxShown), "\x00"+spaces)
	if shown != "" {
		text += ": " + shown
	}
	s.add(Damage, string(kind), strings.ToValidUTF8(text, "\ufffd"))
}

// cutShort reports that the stream ends inside a document, with n bytes that are of no use.
func (s *Splitter) cutShort(n int) {
	if s.err == nil { // which would be reported as well
		s.report(model.DamageTruncated, "the trace is cut short", n)
	}
	s.depth = 0
	s.advance(n)
}

// document starts at either of:
//
//	{"schemaVersion": 1, "traceEvents": [{"ph": "X", ...
//	[{"ph": "X", ...
func (s *Splitter) document() state {
	s.isBare, s.isOpen = s.text[0] == '[', StartsEvent(s.text) && !startsDocument(s.text)
	switch preamble := Preamble(s.text); {
	case preamble > 0:
		s.report(model.DamageFragment, "text that is no event", preamble)
		s.advance(preamble)
		return (*Splitter).document
	case s.isOpen:
		return (*Splitter).list
	case s.isBare:
		s.advance(1)
		s.depth, s.wantsComma = 1, false
		return (*Splitter).list
	case s.text[0] == '{':
		s.advance(1)
		s.depth, s.wantsComma = 1, false
		return (*Splitter).members
	}
	return s.skipJunk((*Splitter).document)
}

// afterEnd takes what follows a document, where nothing should.
func (s *Splitter) afterEnd() state {
	if s.text[0] != '{' && s.text[0] != '[' {
		return s.skipJunk((*Splitter).afterEnd)
	}
	return s.nextDocument()
}

func (s *Splitter) nextDocument() state {
	s.report(model.DamageMended, "another trace starts", 0)
	s.add(Document, "", "")
	return (*Splitter).document
}

// comma takes the comma at the start of the text, if there is one, and reports one too many.
func (s *Splitter) comma() bool {
	if s.text[0] != ',' {
		return false
	}
	if !s.wantsComma {
		s.report(model.DamageMended, "a stray comma", 0)
	}
	s.wantsComma, s.mayEnd = false, false
	s.advance(1)
	return true
}

// beginValue reports a comma that is missing before a value.
func (s *Splitter) beginValue() {
	if s.wantsComma && !s.isOpen {
		s.report(model.DamageMended, "a missing comma", 0)
	}
	s.wantsComma, s.mayEnd = true, true
}

// members takes one member of a document:
//
//	"baseTimeNanoseconds": 1711964646000000000,
func (s *Splitter) members() state {
	if s.comma() {
		return (*Splitter).members
	}
	name, n := cutKey(s.text)
	switch {
	case s.text[0] == '}':
		s.advance(1)
		s.depth = 0
		return (*Splitter).afterEnd
	case n == 0 || n == len(s.text):
		return s.skipJunk((*Splitter).members)
	}
	s.beginValue()
	s.advance(n)
	if name == eventsKey && s.text[0] == '[' {
		s.advance(1)
		s.depth, s.wantsComma, s.mayEnd, s.isBare = 2, false, true, false
		return (*Splitter).list
	}
	size := s.valueSize()
	if size == 0 || !endsMember(s.text[size:]) {
		return s.mendMember(name)
	}
	s.add(Member, name, s.text[:size])
	s.advance(size)
	return (*Splitter).members
}

// mendMember takes a value of a document that is not valid:
//
//	"traceName": "C:\logs\run1\trace.json"
func (s *Splitter) mendMember(name string) state {
	s.need(lookahead)
	end, _ := s.resumption()
	mended, size := mendValue(s.text[:end])
	if size == 0 {
		return s.skipJunk((*Splitter).members)
	}
	s.report(model.DamageMended, "the value of "+name, size)
	s.add(Member, name, mended)
	s.advance(size)
	return (*Splitter).members
}

// list takes one element of the list of events, or its end.
func (s *Splitter) list() state {
	switch {
	case s.comma():
		return (*Splitter).list
	case s.text[0] == ']':
		return s.endList()
	case startsDocument(s.text):
		return s.nextDocument()
	case s.text[0] != '{':
		return s.skipJunk((*Splitter).list)
	}
	size := s.valueSize()
	if size == 0 {
		return s.mendEvent()
	}
	s.beginValue()
	s.add(Event, "", s.text[:size])
	s.advance(size)
	return (*Splitter).list
}

func (s *Splitter) endList() state {
	if !s.mayEnd && !s.isBare { // tools that write a bare list put a comma after each event
		s.report(model.DamageMended, "a stray comma", 0)
	}
	s.advance(1)
	if s.isBare || s.isOpen {
		s.depth = 0
		return (*Splitter).afterEnd
	}
	s.depth, s.wantsComma = 1, true
	return (*Splitter).members
}

// mendEvent takes an event that the library has refused. It looks no further than the next event.
func (s *Splitter) mendEvent() state {
	s.need(lookahead)
	end, _ := s.resumption()
	mended, size := mendEvent(s.text[:end])
	if size == 0 {
		return s.skipJunk((*Splitter).list)
	}
	s.beginValue()
	s.report(model.DamageMended, "an event", size)
	s.add(Event, "", mended)
	s.advance(size)
	return (*Splitter).list
}

// skipJunk reports and skips text of no use, up to where reading can go on. from is the state that met it.
func (s *Splitter) skipJunk(from state) state {
	s.need(lookahead)
	end, found := s.resumption()
	atEnd := found == nothing && s.ended && end == len(s.text)
	switch {
	case atEnd && s.depth > 0 && !closesDocument(s.text):
		s.cutShort(end)
		return from
	case s.text[0] == 0:
		s.report(model.DamageJunk, "bytes that are no text", end)
	default:
		s.report(model.DamageFragment, "text that is no event", end)
	}
	s.advance(end)
	s.wantsComma, s.mayEnd = false, true
	switch {
	case atEnd:
		s.depth = 0
	case found == anEvent:
		return (*Splitter).list
	case found == aMember:
		return (*Splitter).members
	case found == aDocument:
		return s.nextDocument()
	}
	return from
}
