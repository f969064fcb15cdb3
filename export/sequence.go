package export

import (
	"google.golang.org/protobuf/encoding/protowire"
	"slices"

	"github.com/tracemend/tracemend/internal/intern"
	"github.com/tracemend/tracemend/model"
	pb "github.com/tracemend/tracemend/proto"
)

// The clocks: Perfetto's default, and one private to each sequence that counts in
// steps. A step takes a byte or two where a time takes eight, but the UI then
// shows a row of clock snapshots, so small traces do without.
const (
	stepsFrom     = 1 << 15
	bootClock     = 6
	sequenceClock = 64
)

// startSequence declares the clock, the fixed strings and the default track.
func (e *perfettoEncoder) startSequence(l *layout, s segment) error {
	e.sequence, e.defaultLane, e.now, e.unit = uint64(s.number+1), 0, 0, 1000
	var sample []model.Time
	for i := 0; i < len(s.slots); i += len(s.slots)/8 + 1 {
		sample = append(sample, l.start(s.slots[i]))
	}
	switch {
	case len(s.slots) > 0:
		e.defaultLane = s.slots[len(s.slots)/2].lane
	case len(s.counters) > 0:
		e.defaultLane, sample = l.laneOf[s.counters[0].Track], []model.Time{s.counters[0].Time, s.counters[len(s.counters)/2].Time}
	default:
		return nil
	}
	if slices.ContainsFunc(sample[min(1, len(sample)-1):], func(t model.Time) bool { return t%e.unit != 0 }) {
		e.unit = 1
	}
	e.now = sample[0] - sample[0]%e.unit
	p := e.firstPacket()
	if len(l.slots) < stepsFrom {
		e.unit = 0
		return e.packet(p)
	}
	p.TracePacketDefaults.TimestampClockId = new(uint32(sequenceClock))
	p.ClockSnapshot = &pb.ClockSnapshot{Clocks: []*pb.ClockSnapshot_Clock{
		{ClockId: new(uint32(bootClock)), Timestamp: new(uint64(e.now))},
		{ClockId: new(uint32(sequenceClock)), Timestamp: new(uint64(e.now / e.unit)), IsIncremental: new(true), UnitMultiplierNs: new(uint64(e.unit))},
	}}
	return e.packet(p)
}

// firstPacket declares the fixed strings, and returns the packet that starts a sequence.
func (e *perfettoEncoder) firstPacket() *pb.TracePacket {
	for c := range model.CategoryVerdict + 1 {
		e.declare(tagCategories, uint64(c)+1, c.String())
	}
	e.declare(tagCategories, uint64(categoryCaption)+1, captionCategory)
	for _, name := range argNames {
		e.intern(&e.keys, tagArgNames, name)
	}
	return &pb.TracePacket{
		TrustedPacketSequenceId: new(uint32(e.sequence)),
		SequenceFlags:           new(uint32(1)),
		TracePacketDefaults:     &pb.TracePacketDefaults{TrackEventDefaults: &pb.TrackEventDefaults{TrackUuid: new(laneUUID(e.defaultLane))}},
	}
}

// intern returns the id of a string in one of the sequence's tables, and declares it if it is new.
func (e *perfettoEncoder) intern(t *intern.Table, tag uint64, text string) uint64 {
	number, added := t.ID(text)
	id := uint64(number) + 1
	if added {
		e.declare(tag, id, text)
	}
	return id
}

func (e *perfettoEncoder) declare(tag, id uint64, text string) {
	size := 2 + protowire.SizeVarint(id) + protowire.SizeBytes(len(text))
	e.interned = appendText(appendField(appendField(e.interned, tag, uint64(size)), tagEntryID, id), tagEntryText, text)
}
