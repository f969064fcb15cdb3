package hip

import (
	"fmt"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// readAllocation reads "Allocate hsa device memory 0x7fb050400000, size 0x3d0900". rest follows the first word.
func readAllocation(r *format.Record, rest string, out *format.Records) {
	r.Out = lex.Pointer(lex.After(rest, " memory "))
	r.Effect = out.NewEffect()
	r.Effect.Op = format.Allocate
	r.Effect.Bytes = int64(min(lex.Pointer(lex.After(rest, "size ")), lex.MaxNumber))
	r.Effect.Host = !strings.HasPrefix(rest, " hsa device")
}

// readFree reads "Free hsa memory 0x7fb050400000". rest follows the first word.
func readFree(r *format.Record, rest string, out *format.Records) {
	r.Effect = out.NewEffect()
	r.Effect.Op = format.Free
	r.Effect.Address = lex.Pointer(lex.After(rest, " hsa memory "))
}

// readFreeMemory reads "device=0x5573aa24a5c0, freeMem_ = 0x2fec2f700". It adds a
// Counter for [freeMemory] to name, with the address of the device in Out.
func readFreeMemory(r *format.Record, line *format.Line, out *format.Records) {
	amount := lex.After(r.Text, "freeMem_ = ")
	if amount == "" {
		return
	}
	r.Name = "free memory"
	free := lex.Pointer(amount)
	sample := out.Add(format.Counter, line)
	sample.Out = lex.Pointer(r.Text[len("device="):])
	sample.Extra = []model.Arg{model.IntArg("bytes", int64(free&(lex.MaxNumber-1)))}

	// Releases before 2023 print only the low 32 bits. They have no capital here, and no label on the pid.
	isRecent := strings.HasPrefix(r.Text, "Device") || strings.Contains(prefixOf(line), "[pid:")
	sample.Form = formFreeLowBits
	if isRecent || free >= 1<<32 {
		sample.Form = formFreeMemory
	}
}

// freeMemory decides which samples of free memory count, and names their counters.
type freeMemory struct {
	printedWhole bool                        // a sample has shown that the log's release prints all the bits
	names        map[int64]map[uint64]string // by pid and device
}

// fold names the Counter r, and reports whether it can be believed.
func (fm *freeMemory) fold(r *format.Record) bool {
	fm.printedWhole = fm.printedWhole || r.Form == formFreeMemory
	if !fm.printedWhole {
		return false
	}
	r.Name, r.Out = fm.nameOf(r.PID, r.Out), 0
	return true
}

// nameOf returns the name of a device's counter. Most processes have one device, so the first needs no address.
func (fm *freeMemory) nameOf(pid int64, device uint64) string {
	const first = "free device memory"
	own := fm.names[pid]
	switch {
	case own == nil:
		if fm.names == nil {
			fm.names = map[int64]map[uint64]string{}
		}
		own = map[uint64]string{device: first}
		fm.names[pid] = own
	case own[device] == "":
		own[device] = fmt.Sprintf("device %#x: %s", device, first)
	}
	return own[device]
}
