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

// describe writes a Perfetto track descriptor for each process and lane.
func (e *perfettoEncoder) describe(l *layout) error {
	for i, p := range l.processes {
		err := e.packet(&pb.TracePacket{TrackDescriptor: &pb.TrackDescriptor{
			Uuid:          new(l.processUUID(uint32(i))),
			Process:       &pb.ProcessDescriptor{Pid: &p.pid, ProcessName: &p.Name},
			ChildOrdering: pb.TrackDescriptor_EXPLICIT.Enum(),
		}})
		if err != nil {
			return err
		}
	}
	var shared []byte // a track may have a million lanes, which differ only in their uuid
	for i, ln := range l.lanes {
		var err error
		if i == 0 || ln.track != l.lanes[i-1].track || l.laneOf[ln.track] == uint32(i-1) {
			shared, err = proto.MarshalOptions{}.MarshalAppend(shared[:0], l.laneDescriptor(uint32(i)))
		}
		b, packet := openField(e.packets, tagPacket, false)
		uuid := laneUUID(uint32(i))
		b = appendField(b, tagDescriptor, uint64(1+protowire.SizeVarint(uuid)+len(shared)))
		e.packets = packet.close(append(appendField(b, tagUUID, uuid), shared...))
		if err = cmp.Or(err, e.compress(packetBatch)); err != nil {
			return err
		}
	}
	return nil
}

// laneDescriptor returns all of a lane's descriptor but its uuid. The lanes of a
// track get one name and parent, which makes the UI draw them as one row.
func (l *layout) laneDescriptor(i uint32) *pb.TrackDescriptor {
	ln, d := &l.lanes[i], new(pb.TrackDescriptor)
	track := &l.tracks[ln.track]
	if track.Kind == model.TrackThread && ln.thread == i {
		d.Thread = &pb.ThreadDescriptor{Pid: &l.processes[ln.process].pid, Tid: new(int64(ln.tid)), ThreadName: &track.Name}
		return d
	}
	d.Name, d.ParentUuid, d.SiblingOrderRank = &track.Name, new(l.processUUID(ln.process)), new(int32(l.laneOf[ln.track]))
	switch track.Kind {
	case model.TrackThread:
		d.ParentUuid = new(laneUUID(ln.thread))
	case model.TrackBytes:
		d.Counter = &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_SIZE_BYTES.Enum()}
	case model.TrackCount:
		d.Counter = &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_COUNT.Enum()}
	case model.TrackNumber:
		d.Counter = new(pb.CounterDescriptor)
	default:
	}
	return d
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
