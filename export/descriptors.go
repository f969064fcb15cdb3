package export

import (
	"cmp"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tracemend/tracemend/model"
	pb "github.com/tracemend/tracemend/proto"
)

func laneUUID(lane uint32) uint64 { return uint64(lane) + 1 }

func (l *layout) processUUID(process uint32) uint64 {
	return uint64(len(l.lanes)) + uint64(process) + 1
}

// describe writes a Perfetto track descriptor for each process and lane, in the order they are shown.
func (e *perfettoEncoder) describe(l *layout) error {
	explicit := pb.TrackDescriptor_ORDERING_EXPLICIT.Enum()
	err := e.descriptor(&pb.TrackDescriptor{Uuid: new(uint64(0)), ProcessOrdering: explicit, ThreadOrdering: explicit})
	for i, p := range l.processes {
		err = cmp.Or(err, e.descriptor(&pb.TrackDescriptor{
			Uuid:             new(l.processUUID(uint32(i))),
			Process:          &pb.ProcessDescriptor{Pid: &p.pid, ProcessName: new(p.label())},
			SiblingOrderRank: new(int32(i)),
		}))
	}
	for i := range l.rows {
		err = cmp.Or(err, e.describeRow(l, i))
	}
	return err
}

// describeLanes writes d for each of some lanes. There may be a million, which differ only in their uuid.
func (e *perfettoEncoder) describeLanes(lanes []uint32, d *pb.TrackDescriptor) error {
	if len(lanes) == 0 {
		return nil
	}
	shared, err := proto.Marshal(d)
	for _, lane := range lanes {
		b, packet := openField(e.packets, tagPacket, false)
		uuid := laneUUID(lane)
		b = appendField(b, tagDescriptor, uint64(1+protowire.SizeVarint(uuid)+len(shared)))
		e.packets = packet.close(append(appendField(b, tagUUID, uuid), shared...))
		err = cmp.Or(err, e.compress(packetBatch))
	}
	return err
}

// describeRow writes the descriptors of a row. Lanes of one name and parent are drawn as one.
func (e *perfettoEncoder) describeRow(l *layout, place int) error {
	r := &l.rows[place]
	track, ln := &l.tracks[r.track], &l.lanes[r.lanes[0]]
	d := &pb.TrackDescriptor{Name: &r.label, Description: r.description(track), SiblingOrderRank: new(int32(place))}
	if r.thread == 0 {
		d.ParentUuid, d.Counter = new(l.processUUID(ln.process)), counterDescriptor(track.Kind)
		return e.describeLanes(r.lanes, d)
	}
	d.ParentUuid = new(l.threadUUID(ln.thread))
	if ln.thread != r.lanes[0] {
		return e.describeLanes(r.lanes, d)
	}
	thread := &pb.TrackDescriptor{
		Uuid: d.ParentUuid, SiblingOrderRank: d.SiblingOrderRank,
		Thread: &pb.ThreadDescriptor{Pid: &l.processes[ln.process].pid, Tid: new(int64(r.thread)), ThreadName: &track.Name},
	}
	lanes := r.lanes
	if showsOwnID(track, ln.tid) { // the thread's own track is labelled with its name and tid
		thread.Uuid, thread.Thread.ThreadName = new(laneUUID(lanes[0])), new(r.labelBefore(track, r.thread))
		lanes = lanes[1:]
	}
	return cmp.Or(e.descriptor(thread), e.describeLanes(lanes, d))
}

// threadUUID returns the uuid of the thread that a lane stands for. Unless
// it is labelled with its real tid, the thread only holds rows that have names of their own.
func (l *layout) threadUUID(lane uint32) uint64 {
	if ln := &l.lanes[lane]; showsOwnID(&l.tracks[ln.track], ln.tid) {
		return laneUUID(lane)
	}
	return laneUUID(l.verdictLane()) + 1 + uint64(lane)
}

// verdictLane follows the lanes and the processes, which share one range of uuids.
func (l *layout) verdictLane() uint32 { return uint32(len(l.lanes) + len(l.processes)) }

func counterDescriptor(kind model.TrackKind) *pb.CounterDescriptor {
	switch kind {
	case model.TrackBytes:
		return &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_SIZE_BYTES.Enum()}
	case model.TrackCount:
		return &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_COUNT.Enum()}
	case model.TrackNumber:
		return new(pb.CounterDescriptor)
	default:
		return nil
	}
}

// finish returns the verdict, on a row outside all processes and in a sequence of its own.
func (e *perfettoEncoder) finish(l *layout, verdict *model.Span) ([]byte, error) {
	if verdict == nil {
		return nil, nil
	}
	e.begin()
	defer e.forget()
	lane := l.verdictLane()
	e.sequence, e.defaultLane, e.now, e.unit = verdictSequence, lane, 0, 0
	err := cmp.Or(
		e.descriptor(&pb.TrackDescriptor{Uuid: new(laneUUID(lane)), Name: new(verdictRow), Description: new(verdictHelp)}),
		e.packet(e.firstPacket()),
	)
	e.sharesExtra = false
	e.span(l, lane, verdict, 0)
	e.endUpTo(model.NoEnd)
	err = cmp.Or(err, e.compress(1))
	return e.out, err
}

// verdictSequence is beyond the number of any segment.
const verdictSequence = 1 << 30

func (e *perfettoEncoder) descriptor(d *pb.TrackDescriptor) error {
	return e.packet(&pb.TracePacket{TrackDescriptor: d})
}

// packet writes one of the few packets that are not events.
func (e *perfettoEncoder) packet(p *pb.TracePacket) error {
	b, packet := openField(e.packets, tagPacket, false)
	b, err := proto.MarshalOptions{}.MarshalAppend(b, p)
	if err != nil {
		return err
	}
	e.packets = packet.close(b)
	return e.compress(packetBatch)
}
