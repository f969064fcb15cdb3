package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// Distinct returns the run's files without those that only repeat others.
//
// A profiler may write a file for each process, and append them all, in no set order,
// to a plain file with no pid. The plain file is left out if it holds nothing else, and
// otherwise the files that it holds. Names pick the candidates; contents decide.
func (r *Run) Distinct() []File {
	if len(r.Files) < 2 {
		return r.Files
	}
	pieces := map[string][]File{}
	for _, f := range r.Files {
		if f.copies != "" && f.PID != 0 {
			pieces[f.copies] = append(pieces[f.copies], f)
		}
	}
	repeats := map[string]bool{}
	for _, f := range r.Files {
		if f.PID == 0 && len(pieces[f.copies]) > 0 {
			for _, name := range repeated(f, pieces[f.copies]) {
				repeats[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Files), func(f File) bool { return repeats[f.Name] })
}

// A piece is a file that another may hold, with its first bytes.
type piece struct {
	File
	head []byte
}

// repeated returns the names to leave out. A file that cannot be read is kept, so that parsing reports it.
func repeated(plain File, files []File) (held []string) {
	var pieces []piece
	for _, f := range files {
		if r, release, err := f.Open(); err == nil {
			if head, _ := bufio.NewReader(r).Peek(HeadSize); len(head) > 0 {
				pieces = append(pieces, piece{f, head})
			}
			release()
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return len(b.head) - len(a.head) })
	raw, release, err := plain.Open()
	if err != nil {
		return nil
	}
	defer release()
	for r, more := bufio.NewReaderSize(raw, 64<<10), false; len(pieces) > 0 || !more; {
		next, err := r.Peek(HeadSize)
		if len(next) == 0 {
			if !more && errors.Is(err, io.EOF) {
				return []string{plain.Name}
			}
			break
		}
		i := slices.IndexFunc(pieces, func(p piece) bool { return bytes.HasPrefix(next, p.head) || bytes.HasPrefix(p.head, next) })
		if i < 0 {
			more = true
			_, _ = r.ReadSlice('\n') // Peek meets the end or the error again
			continue
		}
		if skip(r, pieces[i].File) {
			held = append(held, pieces[i].Name)
		} else if _, err := r.Peek(1); !errors.Is(err, io.EOF) { // at the end, it is a copy that was cut short
			more = true
		}
		pieces = slices.Delete(pieces, i, i+1)
	}
	return held
}

// skip advances r as far as it agrees with f, and reports whether that is all of f.
func skip(r *bufio.Reader, f File) bool {
	src, release, err := f.Open()
	if err != nil {
		return false
	}
	defer release()
	for buf := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = src.Read(buf)
		next, _ := r.Peek(n)
		if !bytes.HasPrefix(buf[:n], next) {
			return false
		}
		if skipped, _ := r.Discard(len(next)); skipped < n {
			return false
		}
	}
	return errors.Is(err, io.EOF)
}
