package export

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zlib"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracemend/tracemend/model"
	pb "github.com/tracemend/tracemend/proto"
)

// Perfetto writes t as a Perfetto protobuf trace with deflate-compressed
// packets. Times are kept as they are. It fails if t.Check does.
func Perfetto(w io.Writer, t *model.Trace) error {
	l, err := newLayout(t)
	if err != nil {
		return err
	}
	return l.writeSegments(w, &perfettoEncoders)
}

var perfettoEncoders = sync.Pool{New: func() any { return new(perfettoEncoder) }}

// packetBatch is how many bytes of packets are compressed together.
// Perfetto asks for outer packets under 512 kB.
const packetBatch = 400 << 10

// A perfettoEncoder writes each segment as a sequence of its own.
type perfettoEncoder struct {
	packets            []byte // not yet compressed
	interned           []byte // new strings, for the packet being built
	out                []byte
	zipped             bytes.Buffer
	zip                *zlib.Writer
	names, keys, words table
	args               argList
	sequence           uint64
	defaultLane        uint32
	now, unit          model.Time   // the sequence's own clock; unit is 0 if it has none
	ends               []pendingEnd // latest first
}

func (e *perfettoEncoder) encode(l *layout, s segment) ([]byte, error) {
	e.out, e.packets, e.interned, e.ends = e.out[:0], e.packets[:0], e.interned[:0], e.ends[:0]
	defer e.names.reset()
	defer e.keys.reset()
	defer e.words.reset()
	if s.number == 0 {
		if err := e.describe(l); err != nil {
			return nil, err
		}
	}
	if err := e.startSequence(l, s); err != nil {
		return nil, err
	}
	for _, slot := range s.slots {
		e.span(l, slot)
		if err := e.compress(packetBatch); err != nil {
			return nil, err
		}
	}
	e.endUpTo(model.NoEnd)
	for _, c := range s.counters {
		b, packet, event := e.openEvent(c.Time, pb.TrackEvent_TYPE_COUNTER, l.laneOf[c.Track])
		e.closePacket(closeField(appendField(b, tagCounter, uint64(c.Value)), event), packet)
	}
	err := e.compress(1)
	return e.out, err
}

// compress moves the waiting packets to the output once they reach size bytes.
func (e *perfettoEncoder) compress(size int) (err error) {
	if len(e.packets) < size {
		return nil
	}
	if e.zip == nil {
		if e.zip, err = zlib.NewWriterLevel(nil, zlib.BestSpeed); err != nil {
			return err
		}
	}
	e.zipped.Reset()
	e.zip.Reset(&e.zipped)
	if _, err = e.zip.Write(e.packets); err == nil {
		err = e.zip.Close()
	}
	b, packet := openField(e.out, tagPacket)
	e.out = closeField(protowire.AppendBytes(protowire.AppendVarint(b, tagCompressed), e.zipped.Bytes()), packet)
	e.packets = e.packets[:0]
	return err
}

func (e *perfettoEncoder) openEvent(at model.Time, kind pb.TrackEvent_Type, lane uint32) (b []byte, packet, event int) {
	b, packet = openField(e.packets, tagPacket)
	step := at - e.now
	switch {
	case e.unit == 0:
		b, e.now = appendField(b, tagTimestamp, uint64(at)), at
	case e.unit == 1:
		b, e.now = appendField(b, tagTimestamp, uint64(step)), at
	case step%1000 == 0:
		b, e.now = appendField(b, tagTimestamp, uint64(step/1000)), at
	default:
		b = appendField(appendField(b, tagTimestamp, uint64(at)), tagClock, bootClock)
	}
	b = appendField(b, tagSequence, e.sequence)
	b, event = openField(b, tagEvent)
	b = append(b, byte(tagType), byte(kind))
	if lane != e.defaultLane {
		b = appendField(b, tagTrack, laneUUID(lane))
	}
	return b, packet, event
}

func (e *perfettoEncoder) closePacket(b []byte, packet int) {
	if len(e.interned) > 0 {
		b = protowire.AppendBytes(protowire.AppendVarint(b, tagInterned), e.interned)
		e.interned = e.interned[:0]
	}
	e.packets = closeField(b, packet)
}

// A pendingEnd waits for its turn, so that steps are small and forward.
// Perfetto sorts by time, so only ties depend on it.
type pendingEnd struct {
	at   model.Time
	lane uint32
}

const maxPendingEnds = 16

func (e *perfettoEncoder) endUpTo(limit model.Time) {
	for n := len(e.ends) - 1; n >= 0 && e.ends[n].at <= limit; n-- {
		b, packet, event := e.openEvent(e.ends[n].at, pb.TrackEvent_TYPE_SLICE_END, e.ends[n].lane)
		e.packets, e.ends = closeField(closeField(b, event), packet), e.ends[:n]
	}
}

func (e *perfettoEncoder) span(l *layout, at slot) {
	s := l.trace.At(int(at.span))
	if len(e.ends) == maxPendingEnds || s.Start < e.now { // another track begins
		e.endUpTo(model.NoEnd)
	}
	e.endUpTo(s.Start)
	kind := pb.TrackEvent_TYPE_SLICE_BEGIN
	if s.End == s.Start {
		kind = pb.TrackEvent_TYPE_INSTANT
	}
	b, packet, event := e.openEvent(s.Start, kind, at.lane)
	b = append(b, byte(tagCategory), byte(s.Category)+1)
	b = appendField(b, tagName, e.intern(&e.names, tagNames, s.Name))
	e.args.of(&s, l.withFile)
	// The line differs in every event. Last, it does not break the runs that deflate finds.
	for i := len(e.args) - 1; i >= 0; i-- {
		b = e.appendArg(b, &e.args[i])
	}
	for link := l.firstLink[at.span]; link != 0; link = l.links[link].next {
		tag := [2]uint64{tagFlowOut, tagFlowIn}[link%2]
		b = binary.LittleEndian.AppendUint64(protowire.AppendVarint(b, tag), uint64(link/2))
	}
	e.closePacket(closeField(b, event), packet)
	if s.End != s.Start && s.End != model.NoEnd {
		e.ends = append(e.ends, pendingEnd{s.End, at.lane})
		for i := len(e.ends) - 1; i > 0 && e.ends[i-1].at < s.End; i-- {
			e.ends[i-1], e.ends[i] = e.ends[i], e.ends[i-1]
		}
	}
}

func (e *perfettoEncoder) appendArg(b []byte, a *arg) []byte {
	name := uint64(a.key) + 1
	if a.key == keyExtra {
		name = e.intern(&e.keys, tagArgNames, extraName(a.extra))
	}
	b, field := openField(b, tagAnnotation)
	b = appendField(b, tagArgName, name)
	switch a.kind {
	case kindInt:
		b = appendField(b, tagArgInt, uint64(a.number))
	case kindText:
		b = appendText(b, tagArgText, a.text)
	case kindWord:
		b = appendField(b, tagArgWord, e.intern(&e.words, tagWords, a.text))
	case kindTrue:
		b = appendField(b, tagArgBool, 1)
	case kindFloat:
		b = protowire.AppendFixed64(append(b, byte(tagArgDouble)), math.Float64bits(a.extra.Number))
	}
	return closeField(b, field)
}
