package input

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/tracemend/tracemend/parse/internal/pipe"
)

// A Live file is plain text in a pipe, whose lines are wanted as they come.
type Live struct {
	// Head is its first bytes. They may be fewer than HeadSize although more will follow.
	Head []byte
	// Start makes the file's reads return pipe.ErrPause when it goes quiet.
	Start func()
}

// live handles a pipe whose lines are wanted as they come. One that does not hold plain text is read as any other.
func (k *walk) live(at Run, r *pipe.Reader) {
	r.PauseAfter(k.Settle)
	head, err := liveHead(r)
	r.PauseAfter(0)
	if err != nil {
		k.unpack(at, Ending(head, err))
		return
	}
	contents := io.MultiReader(bytes.NewReader(head), r)
	if !startsWithText(head) {
		k.unpack(at, contents)
		return
	}
	at.Streamed = true
	k.leaf(at, k.memberOf(at.Name, head), File{
		Open: func() (io.Reader, func(), error) { return contents, func() {}, nil },
		Live: &Live{Head: head, Start: func() { r.PauseAfter(k.Settle) }},
	})
}

// liveHead reads HeadSize bytes, or as few as a line of text if the pipe then goes quiet.
func liveHead(r *pipe.Reader) ([]byte, error) {
	head, size := make([]byte, HeadSize), 0
	for size < HeadSize {
		n, err := r.Read(head[size:])
		size += n
		switch paused := errors.Is(err, pipe.ErrPause); {
		case paused && startsWithText(head[:size]):
			return head[:size], nil
		case err != nil && !paused:
			return head[:size], err
		}
	}
	return head, nil
}

// startsWithText reports whether head starts with whole lines of UTF-8, as no compressed file or archive does.
func startsWithText(head []byte) bool {
	lines := head[:bytes.LastIndexByte(head, '\n')+1]
	return len(lines) > 0 && utf8.Valid(lines) && bytes.IndexByte(head, 0) < 0
}
