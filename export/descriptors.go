package export

import (
	"google.golang.org/protobuf/proto"

	"github.com/tracemend/tracemend/model"
	pb "github.com/tracemend/tracemend/proto"
)

func laneUUID(lane uint32) uint64 { return uint64(lane) + 1 }

func (l *layout) processUUID(process int) uint64 { return uint64(len(l.lanes)+process) + 1 }

// describe writes a Perfetto track descriptor for each process and lane.
func (e *perfettoEncoder) describe(l *layout) error {
	for i, p := range l.processes {
		err := e.packet(&pb.TracePacket{TrackDescriptor: &pb.TrackDescriptor{
			Uuid:          new(l.processUUID(i)),
			Process:       &pb.ProcessDescriptor{Pid: &p.pid, ProcessName: &p.Name},
			ChildOrdering: pb.TrackDescriptor_EXPLICIT.Enum(),
		}})
		if err != nil {
			return err
		}
	}
	for i := range l.lanes {
		if err := e.packet(&pb.TracePacket{TrackDescriptor: l.laneDescriptor(uint32(i))}); err != nil {
			return err
		}
	}
	return nil
}

// laneDescriptor gives all lanes of a track one name and parent, which makes
// the UI draw them as one row.
func (l *layout) laneDescriptor(i uint32) *pb.TrackDescriptor {
	ln := &l.lanes[i]
	d := &pb.TrackDescriptor{Uuid: new(laneUUID(i))}
	if ln.Kind == model.TrackThread && ln.thread == i {
		d.Thread = &pb.ThreadDescriptor{Pid: &l.processes[ln.process].pid, Tid: new(int64(ln.tid)), ThreadName: &ln.Name}
		return d
	}
	d.Name, d.ParentUuid, d.SiblingOrderRank = &ln.Name, new(l.processUUID(ln.process)), new(int32(l.laneOf[ln.ID]))
	switch ln.Kind {
	case model.TrackThread:
		d.ParentUuid = new(laneUUID(ln.thread))
	case model.TrackBytes:
		d.Counter = &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_SIZE_BYTES.Enum()}
	case model.TrackCount:
		d.Counter = &pb.CounterDescriptor{Unit: pb.CounterDescriptor_UNIT_COUNT.Enum()}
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
