package input

import (
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// unsupported refuses a valid file by the name of what it uses.
func unsupported(what, remedy string) error {
	return readError{fmt.Errorf("it uses %s, which is not supported; %s", what, remedy)}
}

// The zip methods that are read, beside Store and Deflate.
const (
	zipBzip2 = 12
	zipZstd  = 93
	zipXZ    = 95
)

// otherZipMethods names the methods that are met but not read.
var otherZipMethods = map[uint16]string{
	1: "Shrink", 6: "Implode", 9: "Deflate64", 14: "LZMA", 98: "PPMd",
}

func addZipMethods(archive *zip.Reader) {
	archive.RegisterDecompressor(zipBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	archive.RegisterDecompressor(zipZstd, func(r io.Reader) io.ReadCloser {
		z, err := newZstd(r)
		if err != nil {
			return io.NopCloser(failed{err})
		}
		return z
	})
	archive.RegisterDecompressor(zipXZ, func(r io.Reader) io.ReadCloser {
		x, err := xz.NewReader(r)
		if err != nil {
			return io.NopCloser(failed{err})
		}
		return io.NopCloser(x)
	})
}

// openZipMember returns the contents of f, or a reader that fails with the reason.
func openZipMember(f *zip.File) io.Reader {
	const encrypted, remedy = 1, "unpack the archive first"
	if f.Flags&encrypted != 0 {
		return failed{unsupported("a password", remedy)}
	}
	contents, err := f.Open()
	switch {
	case err == nil:
		return contents
	case !errors.Is(err, zip.ErrAlgorithm):
		return failed{readError{err}}
	case otherZipMethods[f.Method] != "":
		return failed{unsupported("the zip method "+otherZipMethods[f.Method], remedy)}
	}
	return failed{unsupported(fmt.Sprintf("the zip method %d", f.Method), remedy)}
}

// A zstdReader tells frames that it will not read from corrupt ones.
type zstdReader struct{ io.ReadCloser }

func newZstd(r io.Reader) (io.ReadCloser, error) {
	z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return zstdReader{z.IOReadCloser()}, nil
}

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = &LimitError{Limit: maxWindow, Reason: "its zstd window is over 512 MiB; unpack it first with zstd -d --long=31"}
	case errors.Is(err, zstd.ErrUnknownDictionary):
		err = unsupported("a zstd dictionary", "unpack it first with zstd -d -D")
	}
	return n, err
}

// xzFilters names the filters that may stand before LZMA2, as xz's options do.
var xzFilters = map[uint64]string{
	3: "delta", 4: "BCJ x86", 5: "BCJ powerpc", 6: "BCJ ia64", 7: "BCJ arm", 8: "BCJ armthumb", 9: "BCJ sparc", 10: "BCJ arm64", 11: "BCJ riscv",
}

// checkXZFilters refuses a stream whose first block has a filter beside LZMA2.
func checkXZFilters(head []byte) error {
	const (
		blockAt     = 12 // after the stream's header; the block starts with its size and its flags
		moreFilters = 0x03
		packedSize  = 0x40
		plainSize   = 0x80
	)
	if len(head) < blockAt+2 || head[blockAt] == 0 || head[blockAt+1]&moreFilters == 0 {
		return nil
	}
	flags, rest := head[blockAt+1], head[blockAt+2:]
	for _, size := range [...]byte{packedSize, plainSize} {
		if flags&size != 0 {
			_, n := binary.Uvarint(rest)
			rest = rest[max(n, 0):]
		}
	}
	id, _ := binary.Uvarint(rest)
	if name := xzFilters[id]; name != "" {
		return unsupported("the xz filter "+name, "unpack it first with xz -d")
	}
	return nil
}
