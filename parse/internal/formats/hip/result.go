package hip

import (
	"strings"

	"github.com/tracemend/tracemend/parse/internal/lex"
	"github.com/tracemend/tracemend/parse/internal/lines"
)

// A result is what follows "Returned ":
//
//	hipSuccess : 0x7fb050400000: duration: 46 us
//	hipSuccess : : duration: 229d us
//	hipErrorNotReady :
type result struct {
	code, outputs string
	duration      int64 // in microseconds; -1 if none
	delimited     bool  // the code is known to be complete
}

func parseResult(s string) (r result) {
	end := lex.Name(s, 0)
	r.code, r.duration, r.delimited = s[:end], -1, lex.At(s, end, " :")
	if !r.delimited {
		r.outputs = s[end:]
		return r
	}
	s = s[end+2:]
	if text, ok := strings.CutSuffix(s, " us"); ok {
		text = strings.TrimSuffix(text, "d")
		digits := lex.Back(text, len(text), lex.IsDigit)
		if before, ok := strings.CutSuffix(text[:digits], ": duration: "); ok && digits < len(text) {
			r.duration, s = min(lex.Int(text[digits:]), lex.MaxNumber/1000), before
		}
	}
	r.outputs = lex.Trim(s)
	return r
}

func returnVerdict(s string) lines.Verdict {
	if s == "hipSuccess :" {
		return lines.Whole
	}
	r := parseResult(s)
	known := r.code == "hipSuccess" || len(r.code) > 8 && strings.HasPrefix(r.code, "hipError") || strings.HasPrefix(r.code, "HIPRTC_")
	switch {
	case !known || !r.delimited && r.outputs != "":
		return lines.Partial
	case strings.IndexByte(r.outputs, ' ') < 0 && !strings.HasSuffix(r.outputs, ":"):
		if r.duration >= 0 || r.delimited && r.outputs == "" {
			return lines.Whole
		}
	case strings.HasSuffix(r.outputs, ":") || lex.HasAny(r.outputs, ": d", " us", " )", "] "):
		return lines.Partial
	}
	return lines.Open
}
