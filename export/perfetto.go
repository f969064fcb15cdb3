package export

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zlib"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracemend/tracemend/internal/intern"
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

// Tags of the fields that events use; the schema is in package proto.
const (
	varint  = uint64(protowire.VarintType)
	fixed64 = uint64(protowire.Fixed64Type)
	nested  = uint64(protowire.BytesType)

	tagPacket = 1<<3 | nested

	tagClock      = 58<<3 | varint
	tagTimestamp  = 8<<3 | varint
	tagSequence   = 10<<3 | varint
	tagEvent      = 11<<3 | nested
	tagInterned   = 12<<3 | nested
	tagCompressed = 50<<3 | nested

	tagCategory   = 3<<3 | varint
	tagAnnotation = 4<<3 | nested
	tagType       = 9<<3 | varint
	tagName       = 10<<3 | varint
	tagTrack      = 11<<3 | varint
	tagCounter    = 30<<3 | varint
	tagFlowOut    = 47<<3 | fixed64
	tagFlowIn     = 48<<3 | fixed64

	tagArgName   = 1<<3 | varint
	tagArgBool   = 2<<3 | varint
	tagArgInt    = 4<<3 | varint
	tagArgDouble = 5<<3 | fixed64
	tagArgText   = 6<<3 | nested
	tagArgWord   = 17<<3 | varint

	tagCategories = 1<<3 | nested
	tagNames      = 2<<3 | nested
	tagArgNames   = 3<<3 | nested
	tagWords      = 29<<3 | nested
	tagEntryID    = 1<<3 | varint
	tagEntryText  = 2<<3 | nested
)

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
	now, unit          model.Time   // the sequence's own clock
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

// The clocks: Perfetto's default, and one private to each sequence that counts in
// steps. A step takes a byte or two where a time takes eight.
const (
	bootClock     = 6
	sequenceClock = 64
)

// startSequence declares the clock, the fixed strings and the default track.
func (e *perfettoEncoder) startSequence(l *layout, s segment) error {
	e.sequence, e.defaultLane, e.now, e.unit = uint64(s.number+1), 0, 0, 1000
	var sample []model.Time
	for i := 0; i < len(s.slots); i += len(s.slots)/8 + 1 {
		sample = append(sample, s.slots[i].start)
	}
	if len(s.slots) > 0 {
		e.defaultLane = s.slots[len(s.slots)/2].lane
	} else if len(s.counters) > 0 {
		e.defaultLane, sample = l.laneOf[s.counters[0].Track], []model.Time{s.counters[0].Time, s.counters[len(s.counters)/2].Time}
	} else {
		return nil
	}
	if slices.ContainsFunc(sample[min(1, len(sample)-1):], func(t model.Time) bool { return t%e.unit != 0 }) {
		e.unit = 1
	}
	e.now = sample[0] - sample[0]%e.unit
	for c := range model.CategoryDamage + 1 {
		e.declare(tagCategories, uint64(c)+1, c.String())
	}
	for _, name := range argNames {
		e.intern(&e.keys, tagArgNames, name)
	}
	return e.packet(&pb.TracePacket{
		TrustedPacketSequenceId: new(uint32(e.sequence)),
		SequenceFlags:           new(uint32(1)),
		TracePacketDefaults: &pb.TracePacketDefaults{
			TimestampClockId:   new(uint32(sequenceClock)),
			TrackEventDefaults: &pb.TrackEventDefaults{TrackUuid: new(laneUUID(e.defaultLane))},
		},
		ClockSnapshot: &pb.ClockSnapshot{Clocks: []*pb.ClockSnapshot_Clock{
			{ClockId: new(uint32(bootClock)), Timestamp: new(uint64(e.now))},
			{ClockId: new(uint32(sequenceClock)), Timestamp: new(uint64(e.now / e.unit)), IsIncremental: new(true), UnitMultiplierNs: new(uint64(e.unit))},
		}},
	})
}

// A table numbers the strings of one sequence. A trace stores most repeated text
// once, so a string's address finds it faster than its contents do.
type table struct {
	intern.Table
	recent [1 << 11]tableEntry
}

type tableEntry struct {
	data     *byte
	size, id uint32
}

func (t *table) reset() {
	t.Reset()
	clear(t.recent[:])
}

func (e *perfettoEncoder) intern(t *table, tag uint64, text string) uint64 {
	data := unsafe.StringData(text)
	entry := &t.recent[uint64(uintptr(unsafe.Pointer(data)))*0x9e3779b97f4a7c15>>53]
	if entry.data != data || int(entry.size) != len(text) || entry.id == 0 {
		id, added := t.ID(text)
		if *entry = (tableEntry{data, uint32(len(text)), id + 1}); added {
			e.declare(tag, uint64(entry.id), text)
		}
	}
	return uint64(entry.id)
}

func (e *perfettoEncoder) declare(tag, id uint64, text string) {
	b, entry := openField(e.interned, tag)
	e.interned = closeField(appendText(appendField(b, tagEntryID, id), tagEntryText, text), entry)
}

func (e *perfettoEncoder) openEvent(at model.Time, kind pb.TrackEvent_Type, lane uint32) (b []byte, packet, event int) {
	b, packet = openField(e.packets, tagPacket)
	step := at - e.now
	switch {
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

func appendField(b []byte, tag, v uint64) []byte {
	if tag|v < 0x80 {
		return append(b, byte(tag), byte(v))
	}
	return binary.AppendUvarint(binary.AppendUvarint(b, tag), v)
}

func appendText(b []byte, tag uint64, s string) []byte {
	return append(appendField(b, tag, uint64(len(s))), s...)
}

// openField starts a nested message, with one byte kept for its length.
// It returns where the contents begin, for closeField.
func openField(b []byte, tag uint64) ([]byte, int) {
	b = append(binary.AppendUvarint(b, tag), 0)
	return b, len(b)
}

func closeField(b []byte, start int) []byte {
	n := len(b) - start
	if n >= 0x80 {
		return widenField(b, start)
	}
	b[start-1] = byte(n)
	return b
}

func widenField(b []byte, start int) []byte {
	n := len(b) - start
	more := protowire.SizeVarint(uint64(n)) - 1
	b = append(b, make([]byte, more)...)
	copy(b[start+more:], b[start:])
	binary.PutUvarint(b[start-1:], uint64(n))
	return b
}
