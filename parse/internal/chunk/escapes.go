package chunk

import "bytes"

// isEscaped reports whether the start of an input is one long line with its newlines spelled out, as Python prints bytes:
//
//	b'starting\n:3:hip_context.cpp :48 : 43557940145 us: Direct Dispatch: 1\n'
func isEscaped(data []byte) bool {
	const (
		leastLines = 4       // a message or a Windows path may have a few
		mostLength = 2 << 10 // on average; logs have shorter lines
	)
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	isJSON := bytes.HasPrefix(first, []byte("{")) // an envelope, which is unwrapped later
	if isJSON || len(rest) > len(first) {
		return false
	}
	lines := bytes.Count(first, []byte(`\n`))
	return lines >= leastLines && len(first) <= lines*mostLength
}

// unescape turns spelled-out newlines, carriage returns and tabs into real ones, in place.
// It leaves other escapes as they are, so text that it has seen before does not change.
func unescape(data []byte) []byte {
	out := data[:0]
	for i := 0; i < len(data); i++ {
		if data[i] != '\\' || i+1 == len(data) {
			out = append(out, data[i])
			continue
		}
		i++
		if k := bytes.IndexByte([]byte("nrt"), data[i]); k >= 0 {
			out = append(out, "\n\r\t"[k])
		} else {
			out = append(out, '\\', data[i])
		}
	}
	return out
}
