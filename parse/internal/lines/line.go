// Package lines turns bytes into whole lines, each with its position and
// writer. It takes off wrappers and mends torn lines, for every format alike:
// a format only says where a record starts and whether it is whole.
//
// Each chunk of input passes through these steps, one file each:
//
//	chunk.go   reads it and cuts it at newlines
//	read.go    moves it between goroutines, and hands batches to the caller
//	reader.go  runs the steps below
//	judge.go   takes off wrappers (wrappers.go) and asks the grammars (scan.go)
//	rewrap.go  joins lines that a terminal wrapped
//	mend.go    joins torn lines (blocks.go, pieces.go, glue.go, join.go)
//	stamps.go  marks timestamps far from their neighbours
//	cells.go   cuts the rows of tables into cells
package lines

import "github.com/tracemend/tracemend/model"

// A Grammar recognises the records of one format. It may remember that it has
// seen its format, to accept lines that mean nothing on their own, but it is
// also asked about trial joins, in any order.
type Grammar interface {
	// Scan fills h, which is zero, if a record starts at s[0]. s is not empty
	// and has no space at either end.
	Scan(s string, h *Head)
	// Find returns the first index above 0 at which a record seems to start, or -1.
	Find(s string) int
	// IsFragment reports whether s, which is no record, is surely a piece of one.
	IsFragment(s string) bool
	// Fork returns a grammar that remembers the same, and can be used beside this one until the next Fork.
	Fork() Grammar
}

// A Rare grammar has records that come once, and that must not be missed. Unlike others, it is
// asked about the pieces of torn lines and the inside of unfinished records before it has matched.
type Rare interface{ IsRare() }

// A Verdict says how complete a record is.
type Verdict uint8

// The verdicts.
const (
	None    Verdict = iota // no record starts here
	Partial                // its end is missing or wrong; only its name and time may be used
	Open                   // it is valid, but so would a longer one be
	Whole                  // it ends as only a whole record does
)

// A Head is what a Grammar learns about a record.
type Head struct {
	Time int64  // in nanoseconds; set only if Clock is
	PID  int64  // 0 if unknown
	TID  uint64 // 0 if unknown

	// Body, Mid and End are offsets that the grammar keeps for its decoder.
	// In the records of a Splitter, Body and End are taken over to find the cells.
	Body, Mid, End int32
	// Len, if not 0, ends a record that is printed with no newline.
	Len int32

	Verdict Verdict
	Form    uint8 // the grammar's own kind of record; 0 if too little is left to use
	Clock   Clock
}

// Clock says what a record's Time means for its place in the stream.
type Clock uint8

// The clocks.
const (
	Untimed  Clock = iota
	Live           // written at that time
	Late           // written later, from a buffer
	Doubtful       // the stamp was wrong; Time is that of a neighbour
)

// Kind says what a line is.
type Kind uint8

// The kinds.
const (
	Blank   Kind = iota // empty, or nothing but a wrapper
	Output              // text that is no record
	Record              // its Head is filled
	Damaged             // nothing of it can be used
)

// A Writer is the rank, host or container that a wrapper names.
type Writer struct {
	Name string // "" if there is no such wrapper
	PID  int64

	stream stream
}

// A Line is one whole line after unwrapping and mending.
type Line struct {
	Text string // valid UTF-8 with no wrapper, colour or newline
	Head
	Writer *Writer
	Number int64 // where it starts, from 1
	cells  *[]Cell

	Count   int32 // how many lines of the input it accounts for
	Kind    Kind
	Grammar uint8 // of a Record: an index into those given to Read
	note    note
	// Lost is how many records may be missing after this line: 0, 1, or Many.
	Lost uint8

	// Suspect says that the record is unlike any other, and that output may have been written into it.
	Suspect bool
	// Stale says that the record waited in vain for its end, so later ones of its process may have come before it.
	Stale bool

	junk     bool   // raw holds bytes that are not text
	odd      bool   // raw holds a few bytes that are not UTF-8
	fragment int8   // whether it is surely part of a record: 1 yes, -1 no, 0 not asked yet
	usual    bool   // it is like output that holds no record, and no fragment of a format seen so far
	learned  bool   // its shape has been counted
	taken    bool   // it has been joined to an earlier line
	unended  bool   // the input ends here, with no newline
	glued    int32  // if not 0, another record starts at raw[glued]
	offset   int64  // of raw, among the bytes of its Writer
	raw      string // as its writer wrote it
	physical string // as it stands in the input
}

// Many as Line.Lost means that any number of records may be missing.
const Many = 2

// A note is a DamageKind in one byte.
type note uint8

const (
	noteTorn note = iota + 1
	noteCut
	noteFragment
	noteJunk
	noteHole
	noteTime
	noteLong
	noteDropped
)

var damageKinds = [...]model.DamageKind{
	noteTorn: model.DamageTorn, noteCut: model.DamageCut, noteFragment: model.DamageFragment,
	noteJunk: model.DamageJunk, noteHole: model.DamageHole, noteTime: model.DamageTime,
	noteLong: model.DamageLongLine, noteDropped: model.DamageDropped,
}

// Damage returns what was wrong with the line, or "".
func (l *Line) Damage() model.DamageKind { return damageKinds[l.note] }

// good reports whether the line is one valid record and nothing else.
func (l *Line) good() bool { return l.Verdict >= Open && l.glued == 0 && !l.junk }

// stray reports whether the line is text at which no record starts.
func (l *Line) stray() bool { return l.Kind == Output && !l.junk }
