package mend

import (
	"github.com/tracemend/tracemend/parse/internal/chunk"
	"github.com/tracemend/tracemend/parse/internal/scan"
	"github.com/tracemend/tracemend/parse/internal/shape"
)

// pieceSize is how much of a line glibc 2.39 writes at a time to an unbuffered
// stream. Other processes' pieces land in between, so a line of the input is some
// full pieces and one last piece that brought the newline.
const pieceSize = 128

// maxGuesses bounds the heads, once guesses at what spent ones have grown to are among them. Each piece may double those.
const maxGuesses = 48

// pieces cuts lines into pieces, and gives each to the head that it goes on from.
type pieces struct {
	shared
	mendCuts func(*scan.Line) // takes a last piece that is a record of its own
}

// split mends l if it is made of pieces, and reports whether it was.
func (p *pieces) split(l *scan.Line) bool {
	st := p.win.stream
	isTorn := l.Interrupted() && l.Glued%pieceSize == 0
	if !st.inPieces {
		if !isTorn || st.inBlocks() || !p.isHabit() {
			return false
		}
		st.inPieces = true
		p.judge.studied = false // the lines before this one have yet to be learned
		if !p.win.isNamed {     // a survey has learned the lines after it too
			p.judge.startAfresh(false)
		}
		p.judge.study()
	}
	if !isTorn && len(st.heads) == 0 && p.isInDoubt(l) {
		p.out.emit(broken(l, 0))
		return true
	}
	isGluedEarly := l.Kind == scan.Record && 0 < l.Glued && l.Glued < pieceSize
	if !isTorn && (len(st.heads) == 0 || isGluedEarly) {
		return false
	}
	p.takeAll(l)
	return true
}

// isInDoubt reports whether a line of several pieces has no known shape, and goes wrong where a piece ends.
func (p *pieces) isInDoubt(l *scan.Line) bool {
	if !l.Valid() || len(l.Raw) < pieceSize || p.judge.fit(l) == shape.Exact {
		return false
	}
	if !isBalanced(l.Raw) {
		return true
	}
	from, to := p.judge.shapes.FirstUnfamiliar(l.Raw, l.Learned)
	seam := to - to%pieceSize
	return seam > 0 && from <= seam && from < len(l.Raw)
}

// isHabit reports whether the tear in the line in hand is not a chance multiple of pieceSize.
func (p *pieces) isHabit() bool {
	on, off := 0, 0
	for _, l := range p.win.following(manyBlocks) {
		switch {
		case !l.Interrupted():
		case l.Glued%pieceSize == 0:
			on++
		default:
			off++
		}
	}
	return on > off
}

// takeAll deals with each piece of l. Neighbours that belong to no record are one line of output.
func (p *pieces) takeAll(l *scan.Line) {
	from := 0
	l.Suspect = l.Suspect || len(l.Raw) >= pieceSize
	if len(l.Raw) >= pieceSize && l.Usable() && l.BodyStart() < pieceSize { // the first piece need not be scanned again
		h := p.out.newHead(l, l.Raw[:pieceSize])
		h.count = 0
		p.out.hold(h)
		from = pieceSize
	}
	var output *scan.Line
	for ; from <= len(l.Raw); from += pieceSize {
		to := min(from+pieceSize, len(l.Raw))
		piece := l
		if len(l.Raw) >= pieceSize {
			piece = p.win.slice(l, from, to)
		}
		switch {
		case p.take(piece):
		case output == nil:
			output = piece
		case output.End() == piece.Offset:
			output = p.win.part(l, int(output.Offset-l.Offset), to)
		default:
			p.out.settle(output)
			output = piece
		}
	}
	if output != nil {
		p.out.settle(output)
	}
}

// isLast reports whether piece brought a newline.
func isLast(piece *scan.Line) bool { return len(piece.Raw) < pieceSize }

// take reports whether piece starts a record or goes on with one, and deals with it if so.
func (p *pieces) take(piece *scan.Line) bool {
	if !isLast(piece) {
		piece.Count = 0
	}
	switch {
	case piece.Kind != scan.Record:
		return p.join(piece)
	case isLast(piece):
		p.win.scanner.FindGlued(piece)
		p.mendCuts(piece)
	default:
		p.out.hold(p.out.newHead(piece, piece.Raw))
	}
	return true
}

// join gives a piece to the head that it belongs to, and reports whether it may have had one.
// It is joined only if exactly one head can take it.
func (p *pieces) join(piece *scan.Line) bool {
	st := p.win.stream
	endsInText := isLast(piece) && piece.Kind != scan.Blank
	if endsInText && len(st.heads) == 1 && p.isOnlyWay(st.heads[0], piece) {
		p.finish(st.heads[0], piece, true)
		return true
	}
	var room [8]*head
	takers, best := p.takers(room[:0], piece)
	if len(takers) == 0 {
		return false
	}
	h, isKnown := takers[0], best >= shape.Loose
	isOnly := len(takers) == 1
	isWeakEnd := isLast(piece) && !isKnown
	switch {
	case isOnly && isWeakEnd && p.hasBetterEnd(h):
		return false
	case !isOnly || h.spent:
		p.drop(piece, takers)
	case isWeakEnd && !endsInText:
		p.drop(piece, takers)
	case isLast(piece):
		p.finish(h, piece, endsInText && best < shape.Exact)
	default:
		h.extend(piece.Raw)
	}
	return true
}

// takers appends the heads that piece may go on from, and returns the best fit that it gives any.
func (p *pieces) takers(takers []*head, piece *scan.Line) ([]*head, shape.Fit) {
	heads, best := p.win.stream.heads, shape.Invalid
	var room [2][8]*head
	possible := room[0][:0] // nothing speaks against these
	unlikely := room[1][:0] // these begin a known shape, and the piece does not keep to it
	for _, h := range heads {
		hasNoRival := len(heads) == 1 && !isLast(piece) && len(h.text) < chunk.MaxLine
		if h.takesAny || hasNoRival {
			possible = append(possible, h)
			continue
		}
		fit := p.rate(h, piece)
		best = max(best, fit)
		switch {
		case fit == shape.Invalid:
		case fit >= shape.Loose:
			takers = append(takers, h)
		case p.judge.shapes.Begins(h.text):
			unlikely = append(unlikely, h)
		default:
			possible = append(possible, h)
		}
	}
	takers = append(takers, possible...)
	if best < shape.Loose {
		takers = append(takers, unlikely...)
	}
	return takers, best
}

// rate says how well piece goes on from h. Unless it is the last, the two need only start a line.
func (p *pieces) rate(h *head, piece *scan.Line) shape.Fit {
	if isLast(piece) || len(h.text) >= chunk.MaxLine {
		return p.judge.rate(h, len(h.text), piece.Raw)
	}
	switch joined := p.judge.join(h.text, piece.Raw); {
	case joined.Kind != scan.Record:
		return shape.Invalid
	case p.judge.beginsRecord(joined.Raw):
		return shape.Loose
	}
	return shape.Unfamiliar
}

// isOnlyWay reports whether h can end with piece, and with no coming line. Its shape then does not matter.
func (p *pieces) isOnlyWay(h *head, piece *scan.Line) bool {
	if h.spent || p.hasLaterEnd(h, func(*scan.Line) bool { return true }) {
		return false
	}
	return p.judge.isValid(h, len(h.text), piece.Raw)
}

// hasBetterEnd reports whether a coming line completes h to a known shape, which
// would make the piece in hand the program's output.
func (p *pieces) hasBetterEnd(h *head) bool {
	return p.hasLaterEnd(h, func(l *scan.Line) bool { return p.judge.rate(h, len(h.text), l.Raw) >= shape.Loose })
}

// hasLaterEnd reports whether a coming line that could be the last piece of h passes test.
func (p *pieces) hasLaterEnd(h *head, test func(*scan.Line) bool) bool {
	for _, l := range p.win.following(nearby) {
		if l.Kind == scan.Record && l.Process() == h.process {
			break
		}
		if l.Stray() && isLast(l) && test(l) {
			return true
		}
	}
	return false
}

// finish passes on h with its last piece, and learns the shape of the result if asked to.
func (p *pieces) finish(h *head, piece *scan.Line, learn bool) {
	p.win.stream.remove(h)
	joined := p.judge.join(h.text, piece.Raw)
	l := p.out.lineOf(h, p.win.scanner.Arena.Keep(joined.Raw))
	l.Count += piece.Count
	if l.Number != piece.Number {
		l.Note = scan.NoteTorn
	}
	switch {
	case p.isInDoubt(l):
		broken(l, 0)
	case learn:
		p.judge.learn(l)
	}
	if l.Interrupted() {
		broken(l, 1)
	}
	p.out.emit(l)
	p.out.spare.Put(h)
}

// drop reports a piece that could belong to any of takers. They all lose
// their rest, and stay only until as many last pieces have passed.
func (p *pieces) drop(piece *scan.Line, takers []*head) {
	for _, h := range takers {
		p.out.spend(h)
		if !isLast(piece) && !h.takesAny {
			p.guess(h, piece)
		}
	}
	p.out.emit(fragment(piece))
	if isLast(piece) {
		p.countEnd()
	}
}

// guess adds a head for what h is if piece was its own.
func (p *pieces) guess(h *head, piece *scan.Line) {
	st := p.win.stream
	if len(st.heads) >= maxGuesses {
		h.takesAny = true
		return
	}
	grown := p.out.newHead(piece, h.text)
	grown.extend(piece.Raw)
	grown.from, grown.process, grown.born = 0, h.process, h.born
	grown.spent, grown.isGuess = true, true
	st.add(grown)
}

// countEnd notes that one of the spent heads has ended, and forgets them once all have.
func (p *pieces) countEnd() {
	st, spent := p.win.stream, 0
	for _, h := range st.heads {
		if h.spent && !h.isGuess {
			spent++
		}
	}
	st.droppedEnds++
	if st.droppedEnds >= spent {
		p.out.giveUp(st, func(h *head) bool { return h.spent })
	}
}
