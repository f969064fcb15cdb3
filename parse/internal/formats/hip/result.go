package hip

import (
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A result is what follows "Returned ":
//
//	hipSuccess : 0x7fb050400000: duration: 46 us
//	hipSuccess : : duration: 229d us
//	hipErrorNotReady :
type result struct {
	code, outputs string
	duration      model.Time
	hasDuration   bool
	delimited     bool // the code is known to be complete
}

// plainSuccess is by far the most common result.
const plainSuccess = "hipSuccess :"

func parseResult(s string) (res result) {
	if s == plainSuccess {
		return result{code: "hipSuccess", delimited: true}
	}
	end := lex.Name(s, 0)
	res.code = s[:end]
	res.outputs, res.delimited = strings.CutPrefix(s[end:], " :")
	if res.delimited {
		res.outputs, res.duration, res.hasDuration = cutDuration(res.outputs)
		res.outputs = lex.Trim(res.outputs)
	}
	return res
}

// cutDuration takes ": duration: 46 us" off the end of s.
func cutDuration(s string) (rest string, duration model.Time, found bool) {
	text, hasUnit := strings.CutSuffix(s, " us")
	if !hasUnit {
		return s, 0, false
	}
	text = strings.TrimSuffix(text, "d")
	digits := lex.Back(text, len(text), lex.IsDigit)
	rest, hasLabel := strings.CutSuffix(text[:digits], ": duration: ")
	if !hasLabel || digits == len(text) {
		return s, 0, false
	}
	return rest, model.Time(min(lex.Int(text[digits:]), lex.MaxNumber/microsecond) * microsecond), true
}

// fill gives a result that is not cut to its Exit.
func (res *result) fill(r *format.Record) {
	r.Result, r.Outputs = res.code, res.outputs
	if res.outputs != "" {
		r.Out = handle(res.outputs)
	}
	if res.hasDuration {
		r.Duration = res.duration
		r.Flags |= format.HasDuration
	}
}

// hasSureCode reports whether the code can be believed although the rest of its line cannot.
func (res *result) hasSureCode() bool {
	return res.delimited && (res.code == "hipSuccess" || strings.HasPrefix(res.code, "hipError"))
}

// isCode reports whether a word is spelled as the runtime's codes are.
func isCode(word string) bool {
	isError := strings.HasPrefix(word, "hipError") && word != "hipError"
	return word == "hipSuccess" || isError || strings.HasPrefix(word, "HIPRTC_")
}

// isCutAnswer reports whether a word is the start of a code that is no failure, such as "hipErrorNotRea".
func isCutAnswer(word string) bool {
	return lex.IsCutFrom(word, "HIPRTC_SUCCESS", "hipErrorNotReady", "hipErrorPeerAccessAlreadyEnabled", "hipErrorHostMemoryAlreadyRegistered")
}

// returnWholeness judges what follows "Returned ".
func returnWholeness(s string) format.Wholeness {
	if s == plainSuccess {
		return format.Whole
	}
	res := parseResult(s)
	switch {
	case !isCode(res.code), !res.delimited && isCutAnswer(res.code):
		return format.Partial
	case !res.delimited:
		return openIf(res.outputs == "")
	case strings.HasSuffix(res.outputs, ":"): // it is cut before its duration
		return format.Partial
	case strings.Contains(res.outputs, " "): // several outputs, a cut duration, or the end of another line
		return openIf(!lex.HasAny(res.outputs, ": d", " us", " )", "] "))
	case res.hasDuration || res.outputs == "":
		return format.Whole
	}
	return format.Open
}
