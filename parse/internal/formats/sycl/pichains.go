package sycl

import "github.com/tracemend/tracemend/parse/format"

// piChains keeps a piFolder for each chain of blocks, since a process's lines
// go on in its next block, whatever other processes have written in between.
type piChains struct {
	folders []*chainFolder // the latest to have had a record comes last
	keys    format.Key     // how many calls there have been
	// orphans counts the results whose chain had no call open. Each is that of a call in a chain that broke off.
	orphans int
}

type chainFolder struct {
	piFolder
	chain format.Chain
}

// maxChains bounds the folders. It is more processes than a host has.
const maxChains = 256

func (p *piChains) Fold(r *format.Record, out *format.Records) {
	f := p.folderOf(r.Chain, out)
	if r.Form == piResult && r.Chain != 0 && len(f.open.blocks) == 0 {
		p.orphans++
	}
	f.open.lastKey = p.keys
	f.Fold(r, out)
	p.keys = f.open.lastKey
}

// folderOf returns the folder of a chain, and makes it the latest.
func (p *piChains) folderOf(chain format.Chain, out *format.Records) *chainFolder {
	last := len(p.folders) - 1
	if last >= 0 && p.folders[last].chain == chain {
		return p.folders[last]
	}
	for i := last - 1; i >= 0; i-- {
		if f := p.folders[i]; f.chain == chain {
			copy(p.folders[i:], p.folders[i+1:])
			p.folders[last] = f
			return f
		}
	}
	if len(p.folders) == maxChains {
		p.finish(p.folders[0], format.Gap, out)
		p.folders = p.folders[1:]
	}
	p.folders = append(p.folders, &chainFolder{chain: chain})
	return p.folders[len(p.folders)-1]
}

func (p *piChains) Flush(why format.Break, out *format.Records) (more bool) {
	waiting := p.folders
	if why < format.Gap {
		waiting = waiting[max(len(waiting)-1, 0):]
	}
	for _, f := range waiting {
		p.finish(f, why, out)
	}
	return false
}

// finish flushes a folder. At a gap, its open calls get the results that had no call, so that they do not look hung.
func (p *piChains) finish(f *chainFolder, why format.Break, out *format.Records) {
	if why >= format.Gap && f.holding {
		f.release(out)
	}
	for why >= format.Gap && p.orphans > 0 && len(f.open.blocks) > 0 {
		p.orphans--
		b := f.open.blocks[0]
		r := out.New(format.Exit)
		r.PID, r.Chain, r.Flags = b.pid, f.chain, format.NoResult
		f.describe(r, b, &values{}, out)
		f.open.end(b)
	}
	f.Flush(why, out)
}
