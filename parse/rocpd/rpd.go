package rocpd

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// An rpdReader passes on the events of a file of rocmProfileData, which holds all the processes of a job.
type rpdReader struct {
	*database
	out *output

	strings byID[string]
	calls   byID[rpdCall]
	// sessions has the pid of each session. The file has one for each process.
	sessions map[int64]int64
	firstPID int64
	tracer   tracer
}

// An rpdCall is what the device work of a call needs to know about it.
type rpdCall struct {
	pid     int64
	op      format.Op
	inItems bool // its own arguments give a grid in work-items, and not in workgroups
}

// A tracer is the library from which rocmProfileData had its records. That decides what a launch's columns mean.
type tracer uint8

const (
	unknownTracer tracer = iota
	callTracer           // ROCTracer or CUPTI: the columns are the call's arguments
	packetTracer         // rocprofiler-sdk: they are the dispatch packet's
)

// sessionOf returns the session that wrote a row. Each has a range of 2^32 ids.
func sessionOf(id int64) int64 { return id >> 32 }

func readRPD(db *database, out *output) error {
	r := &rpdReader{database: db, out: out, sessions: map[int64]int64{}}
	return inTurn(
		func() error { return checkVersion(db, "rocpd_metadata", "rpd", "2", "3") },
		func() error { return readStrings(db, "rocpd_string", &r.strings) },
		r.readCalls,
		(&opReader{rpdReader: r}).read,
		r.readMonitors,
	)
}

// readCalls reads calls and ranges. From schema 3 on, their arguments are in a table of their own.
//
//	id|pid|tid|start|end|apiName_id|args_id
//	12|1087077|1087077|8306017478773569|8306017478790320|2|1
func (r *rpdReader) readCalls() error {
	argStrings, err := r.readArgStrings()
	if err != nil {
		return err
	}
	var at stretch
	var id, name, args, domain int64
	wanted := append(at.columns(), integer("id", &id), integer("apiName_id", &name), integer("args_id", &args), optional(reference("domain_id", &domain)))
	return r.scan("rocpd_api", wanted, func(row int64) error {
		call := r.out.event(format.Span, row, at)
		call.Name, call.Args = cmp.Or(r.strings.get(name), unnamed), argStrings.get(args)
		r.describe(call, id, r.strings.get(domain))
		r.note(call, id)
		return r.out.emit(call)
	})
}

func (r *rpdReader) readArgStrings() (*byID[string], error) {
	names, err := r.columnNames("rocpd_ustring")
	if err != nil || len(names) == 0 {
		return &r.strings, err
	}
	own := new(byID[string])
	return own, readStrings(r.database, "rocpd_ustring", own)
}

// describe gives a row of the table of calls its category. Only schema 3 has a domain, such as "hip" or "torch".
func (r *rpdReader) describe(call *format.Record, id int64, domain string) {
	switch name := call.Name; {
	case name == "UserMarker":
		call.Category, call.Name, call.Args = model.CategoryMarker, cmp.Or(call.Args, name), ""
	case isOverhead(name) || name == unnamed:
		call.Category = model.CategoryLog
	case isCall(name) || domain == "hip" || domain == "cuda":
		call.Key, call.CorrelationID, call.Effect = format.Key(id), id, callEffects.Get(name)
		followMemory(call)
	case domain == "torch":
		call.Category = model.CategoryOperator
	default:
		call.Category = model.CategoryMarker
	}
}

// note keeps what the later tables need of a call.
func (r *rpdReader) note(call *format.Record, id int64) {
	r.firstPID = cmp.Or(r.firstPID, call.PID)
	r.sessions[sessionOf(id)] = call.PID
	noted := r.calls.at(id)
	noted.pid = call.PID
	switch {
	case call.Effect != nil:
		noted.op = call.Effect.Op
		noted.inItems = strings.HasPrefix(call.Name, "hipExtModule") || strings.HasPrefix(call.Name, "hipHccModule")
		if strings.HasPrefix(call.Name, "cu") {
			r.tracer = callTracer
		}
	case call.Name == "hcc_activity_callback":
		r.tracer = callTracer
	case strings.HasPrefix(call.Name, "RocprofDataSource::"):
		r.tracer = packetTracer
	}
}

// isOverhead recognises the tracer's own work, such as OpTable::writeRows.
func isOverhead(name string) bool {
	switch name {
	case "BLOCKING", "rpdflush", "hcc_activity_callback":
		return true
	}
	return strings.HasSuffix(name, "Table::writeRows") || strings.HasPrefix(name, "RocprofDataSource::")
}

// isCall recognises a runtime's function by its name, such as hipMalloc, cuInit or hsa_init.
func isCall(name string) bool {
	name = strings.TrimLeft(name, "_")
	for _, library := range [...]string{"hip", "cuda", "cu", "nccl", "rccl"} {
		rest, found := strings.CutPrefix(name, library)
		if found && rest != "" && isUpper(rest[0]) {
			return true
		}
	}
	return strings.HasPrefix(name, "hsa_")
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// followMemory gives hipMalloc and hipFree their effect, where the tracer has kept their arguments.
//
//	ptr=0x7f3ebca00000 | size=0x77400000
func followMemory(call *format.Record) {
	address, found := strings.CutPrefix(call.Args, "ptr=")
	if !found {
		return
	}
	switch call.Name {
	case "hipMalloc", "cudaMalloc":
		call.Out = lex.Pointer(address)
		call.Effect = &format.Effect{Op: format.Allocate, Bytes: int64(lex.Pointer(lex.After(address, "size=")))}
	case "hipFree", "cudaFree":
		call.Effect = &format.Effect{Op: format.Free, Address: lex.Pointer(address)}
	}
}

// processOf returns the pid of the session that wrote a row.
func (r *rpdReader) processOf(id int64) int64 { return cmp.Or(r.sessions[sessionOf(id)], r.firstPID) }

// readMonitors reads the samples of clocks, power and temperature.
//
//	id|deviceType|deviceId|monitorType|start|value
//	2|gpu|0|sclk|8306017492311037|1700
func (r *rpdReader) readMonitors() error {
	var id, device, start int64
	var kind, monitor, value string
	wanted := columns{
		integer("id", &id), text("deviceType", &kind), integer("deviceId", &device),
		text("monitorType", &monitor), integer("start", &start), text("value", &value),
	}
	return r.scan("rocpd_monitor", wanted, func(row int64) error {
		at := stretch{pid: r.processOf(id), start: start, end: start}
		name := keep(fmt.Sprintf("%s %d %s", kind, device, monitor))
		number, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return r.out.sample(row, at, name, model.TextArg("", keep(value)))
		}
		return r.out.sample(row, at, name, model.Arg{Number: number})
	})
}
