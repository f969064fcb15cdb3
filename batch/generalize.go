package batch

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tracemend/tracemend/model"
)

// A finding's sentence is all that an index holds of a failure, so kinds are drawn from sentences.
var (
	// ends inside a call: hipMemcpy; open for at least 7ms when the log ends
	// faulted: Queue abort with 3 kernels or copies in flight
	circumstance = regexp.MustCompile(`; open for at least .*|; several processes are mixed .*| with \d+ kernels or copies in flight`)
	// CUDA out of memory. Tried to allocate 2.63 GiB. GPU 2 has a total capacity of ...
	memoryReport = regexp.MustCompile(`(?i)(out of memory)\. .*`)
	// ranks 0, 2 and 4-7    pid 45012 on node1    4 ranks
	parties = regexp.MustCompile(`\branks? \d+(?:(?:, |-| and )\d+)*(?: and \d+ more)?|\bpid \d+ on [\w.-]+|\b\d+ ranks\b|\ba rank that the log does not name`)
	// ON gpu-a3f CANCELLED    /dev/shm/nccl-v2jS20
	host = regexp.MustCompile(`\b(on|ON|host|node) [A-Za-z][\w.-]*\d[\w.-]*`)
	file = regexp.MustCompile(`(^|[\s'"(=])(?:/[\w.+@~-]+){2,}`)
	// 2.63 GiB    0 bytes
	size = regexp.MustCompile(`\d[\d.,]* ?(?:[kKMGT]i?B|bytes)\b`)
	// A code is the reason, and stays: exit code 137, returns: -5, Xid (PCI:0000:9b:00): 79, (0x1016).
	// Any other number goes: 0x7f2a5318b000, 5500d000, 2021-05-27T21:52:36, the end of GPU4.
	number = regexp.MustCompile(`(?i:(code|error|errno|status|signal|return\w*|xid)(?: \(PCI[^)]*\))?([ :=(]+-?(?:0x[\da-f]{1,4}|\d{1,4}))\b)` +
		`|(\(0x[\da-f]{1,4}\))` +
		`|\b(?:\d\w*|[0-9a-f]{2,}\d[0-9a-f]{3,})(?:[.:,-][a-f]*\d\w*)*\b|\d+\b`)
)

// generalize takes out of a finding's sentence what differs between two cases of one failure.
// The names of calls and kernels stay whole, with their numbers.
func generalize(text string) string {
	text, sequel, hasSequel := strings.Cut(circumstance.ReplaceAllString(text, ""), "; then: ")
	verdict, _, _ := strings.Cut(text, ": ")
	switch model.Verdict(verdict) {
	case model.VerdictFailed:
		return text
	case model.VerdictOpen:
		if hasSequel { // it tells a crash in the call from a hang
			return text + "; then: " + withoutParticulars(sequel)
		}
		return text
	case model.VerdictFaulted:
		names, reason, hasReason := strings.Cut(text, "; reason: ")
		if !hasReason {
			return text
		}
		return names + "; reason: " + withoutParticulars(reason)
	case model.VerdictError, model.VerdictKilled:
		return withoutParticulars(memoryReport.ReplaceAllString(text, "$1"))
	}
	if !strings.HasPrefix(text, string(model.VerdictFine)) {
		text, _, _ = strings.Cut(text, "; ") // the rest of a job's sentence says who waits
	}
	return withoutParticulars(text)
}

// withoutParticulars replaces the ranks, hosts, paths and numbers in a message.
func withoutParticulars(text string) string {
	text = parties.ReplaceAllString(text, "rank N")
	text = host.ReplaceAllString(text, "$1 HOST")
	text = file.ReplaceAllString(text, "${1}PATH")
	text = size.ReplaceAllString(text, "N bytes")
	return number.ReplaceAllStringFunc(text, func(match string) string {
		code := number.FindStringSubmatch(match)
		if code == nil {
			return "N"
		}
		return cmp.Or(strings.Join(code[1:], ""), "N")
	})
}
