package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// skipZeros passes over the zeros with which tapes, dd and tar fill a block. It returns io.EOF if nothing else follows.
func skipZeros(r *bufio.Reader) error {
	for {
		if _, err := r.Peek(1); err != nil {
			return err
		}
		next, _ := r.Peek(r.Buffered())
		rest := bytes.TrimLeft(next, "\x00")
		_, _ = r.Discard(len(next) - len(rest)) // they are in the buffer
		if len(rest) > 0 {
			return nil
		}
	}
}

// A gzipReader reads gzip streams in a row, with any zeros between or after them.
type gzipReader struct {
	packed *bufio.Reader
	stream *gzip.Reader
	err    error
}

func newGzip(r io.Reader) (io.Reader, error) {
	packed := bufio.NewReaderSize(r, 32<<10)
	stream, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	stream.Multistream(false)
	return &gzipReader{packed: packed, stream: stream}, nil
}

func (g *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && g.err == nil {
		n, g.err = g.stream.Read(p)
		if errors.Is(g.err, io.EOF) {
			g.err = g.nextStream()
		}
	}
	return n, g.err
}

func (g *gzipReader) nextStream() error {
	if err := skipZeros(g.packed); err != nil {
		return err
	}
	err := g.stream.Reset(g.packed)
	g.stream.Multistream(false)
	return err
}

// A padded is a zstd or bzip2 reader, which takes the zeros after its last stream for the bad start of another.
type padded struct {
	io.Reader
	packed *bufio.Reader
}

func (r padded) Read(p []byte) (int, error) {
	const badBzip2Start = bzip2.StructuralError("bad magic value in continuation file")
	n, err := r.Reader.Read(p)
	isBadStart := errors.Is(err, zstd.ErrMagicMismatch) || errors.Is(err, badBzip2Start)
	if !isBadStart {
		return n, err
	}
	next, _ := r.packed.Peek(1)
	if len(next) > 0 && errors.Is(skipZeros(r.packed), io.EOF) {
		return n, io.EOF
	}
	return n, err
}
