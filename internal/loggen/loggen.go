// Package loggen writes synthetic logs together with the spans they should
// give, and damages them in known ways. The same seed gives the same log.
package loggen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Format is a kind of log.
type Format string

// The formats.
const (
	HIP       Format = "hip"        // level 4, with pids and colour
	HIPNoPID  Format = "hip-no-pid" // level 3 of ROCm 7
	Tool      Format = "roctracer"  // the tracer tool, with ids
	ToolNoIDs Format = "roctracer-no-ids"
	Callbacks Format = "callbacks"
	CSV       Format = "rocprof-csv" // a table of calls, then one of kernels
	PI        Format = "pi"
	UR        Format = "ur"
	CallLog   Format = "ze"
)

// Formats lists them all.
var Formats = []Format{HIP, HIPNoPID, Tool, ToolNoIDs, Callbacks, CSV, PI, UR, CallLog}

// A Config says what to write. The log ends after the first wait that reaches both Calls and Bytes.
type Config struct {
	Format Format
	Seed   uint64
	Calls  int
	Bytes  int
	// Burst is the number of launches between waits; 0 means a random few dozen.
	Burst int
}

// A Log is what one process wrote.
type Log struct {
	PID   int64
	Text  []byte
	Lines []Line
	Calls []Call
	Work  []Work
}

// A Line ends at Text[End-1], and was written at Time.
type Line struct {
	End  int
	Time int64
}

// A Call is the span that an API call should give. Times are in nanoseconds.
type Call struct {
	Name, Args, Result, Kernel string
	Start, End                 int64
	From, To                   int // the bytes of Text from its first line to its last
}

// A Work is a kernel or a copy that should follow from Calls[Call].
// Start and End are 0 if the format does not measure it.
type Work struct {
	Name       string // of a kernel, demangled; "" for a copy
	Bytes      int64
	Start, End int64
	Call       int
}

// A kernel is one of the program's.
type kernel struct {
	mangled, name string
	address       uint64
	buffers       int
	micros        int64
}

type buffer struct {
	address uint64
	size    int64
}

// A program is a training loop of sorts: allocations, copies, bursts of launches, and waits.
type program struct {
	*Log
	Format           Format
	Bytes, Burst     int
	rand             *rand.Rand
	now, device      int64 // the host's clock, and when the GPU is next free
	tid, stack, heap uint64
	next             uint64 // the next device address
	kernels          []kernel
	buffers          []buffer
	streams          []uint64
}

// A renderer prints a program's steps in one format.
type renderer interface {
	query()
	allocate(b buffer)
	free(b buffer)
	copy(b buffer, host uint64, toDevice bool)
	launch(k *kernel, stream uint64, blocks int, args []buffer)
	wait(stream uint64)
	finish()
}

// Generate writes the log of one process.
func Generate(c Config) *Log {
	r := rand.New(rand.NewPCG(c.Seed, 0x7472616365)) //nolint:gosec // it has to repeat
	p := &program{
		Format: c.Format, Bytes: c.Bytes, Burst: c.Burst,
		Log: &Log{PID: 1000 + int64(c.Seed%1000)*977 + r.Int64N(900), Text: make([]byte, 0, c.Bytes+c.Bytes/16)}, rand: r,
		now: 43_557_940_000_000 + r.Int64N(200)*1000,
		tid: 0x7f0000000000 + r.Uint64N(1<<28)<<12 + 0x6c0, stack: 0x7ffc00000000 + r.Uint64N(1<<20)<<12,
		heap: 0x550000000000 + r.Uint64N(1<<28)<<12, next: 0x7e0000000000 + r.Uint64N(1<<18)<<21,
	}
	for i := range 20 + min((c.Calls+c.Bytes/300)/100, 600) {
		p.kernels = append(p.kernels, p.newKernel(i))
	}
	for range 3 {
		p.streams = append(p.streams, p.object())
	}
	out := p.renderer()
	for len(p.Calls) == 0 || len(p.Calls) < c.Calls || len(p.Text) < p.Bytes {
		p.step(out)
	}
	out.finish()
	return p.Log
}

func (p *program) renderer() renderer {
	switch p.Format {
	case HIP, HIPNoPID:
		return newHIPLog(p)
	case Tool, ToolNoIDs, Callbacks, CSV:
		return newProfile(p)
	default:
		return newSYCLLog(p)
	}
}

func (p *program) step(out renderer) {
	r := p.rand
	for n := r.IntN(3); n > 0 || len(p.buffers) < 8; n-- {
		b := buffer{p.next, 256 << r.IntN(16) * (1 + r.Int64N(31))}
		p.next += uint64(b.size+1<<21) >> 21 << 21
		p.buffers = append(p.buffers, b)
		out.allocate(b)
	}
	out.copy(p.buffer(), p.object(), true)
	stream, burst := p.streams[r.IntN(len(p.streams))], p.Burst
	if burst == 0 {
		burst = 1 + r.IntN(40)
	}
	for range burst {
		if r.IntN(2) == 0 {
			out.query()
		}
		k := &p.kernels[int(float64(len(p.kernels))*r.Float64()*r.Float64())]
		args := make([]buffer, k.buffers)
		for i := range args {
			args[i] = p.buffer()
		}
		out.launch(k, stream, 1+r.IntN(64)<<r.IntN(8), args)
	}
	out.wait(stream)
	out.copy(p.buffer(), p.object(), false)
	if len(p.buffers) > 200 {
		out.free(p.buffers[0])
		p.buffers = p.buffers[1:]
	}
}

var words = strings.Fields("reduce scan gemm softmax norm gather scatter embed conv pool gelu adam cast fill sort topk")

// newKernel makes up a name, and mangles it by the Itanium rules.
func (p *program) newKernel(i int) kernel {
	r := p.rand
	base := fmt.Sprintf("%s_%s_v%d", words[r.IntN(len(words))], words[r.IntN(len(words))], i)
	k := kernel{address: p.heap + uint64(i)*0x40, buffers: 1 + r.IntN(4), micros: 2 + r.Int64N(300)}
	k.mangled, k.name = fmt.Sprintf("_Z%d%sPfi", len(base), base), base+"(float*, int)"
	if r.IntN(3) > 0 {
		space, n := "native_"+strings.Repeat(words[r.IntN(len(words))]+"_", r.IntN(12))+"ops", 1<<r.IntN(10)
		k.mangled = fmt.Sprintf("_ZN2nn%d%s%d%sILi%dEEEvPKfm", len(space), space, len(base), base, n)
		k.name = fmt.Sprintf("void nn::%s::%s<%d>(float const*, unsigned long)", space, base, n)
	}
	return k
}

func (p *program) buffer() buffer { return p.buffers[p.rand.IntN(len(p.buffers))] }

// object returns an address on the heap, and slot one on the stack.
func (p *program) object() uint64 { return p.heap + 0x100000 + p.rand.Uint64N(1<<16)<<4 }
func (p *program) slot() uint64   { return p.stack + p.rand.Uint64N(24)<<3 }

// tick lets some microseconds pass. Profilers see nanoseconds too.
func (p *program) tick(most int64) int64 {
	if p.now += (2 + p.rand.Int64N(most)) * 1000; p.Format != HIP && p.Format != HIPNoPID {
		p.now += p.rand.Int64N(1000)
	}
	return p.now
}

// run queues device work and returns when it runs.
func (p *program) run(micros int64) (start, end int64) {
	start = max(p.device, p.now) + 1000 + p.rand.Int64N(3000)
	p.device = start + micros*1000 + p.rand.Int64N(micros*100)
	return start, p.device
}

// drain lets the host wait for the device.
func (p *program) drain() { p.now = max(p.now, (p.device+999)/1000*1000) }

func (p *program) endLine() {
	p.Text = append(p.Text, '\n')
	p.Lines = append(p.Lines, Line{len(p.Text), p.now})
}

// print writes one line.
func (p *program) print(line string) {
	p.Text = append(p.Text, line...)
	p.endLine()
}

// Line returns line i with its newline.
func (l *Log) Line(i int) []byte {
	if i == 0 {
		return l.Text[:l.Lines[0].End]
	}
	return l.Text[l.Lines[i-1].End:l.Lines[i].End]
}

func hex(v uint64) string { return fmt.Sprintf("%#x", v) }
