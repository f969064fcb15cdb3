package lines

import (
	"strings"
	"unicode"

	"github.com/tracemend/tracemend/parse/internal/lex"
)

// A wrapper is a prefix that some program puts on each line. In its pattern:
//
//	%d digits    %a letters    %w letters and digits    %T an RFC 3339 time
//	%~ any spaces    %_ one space, if there is one    %* any text up to a tab
//	%r a rank    %p a pid    %h a host    %n a name    %N a name that may hold spaces
//	%H a host name or an address    %A a name up to " pid="    %j a job's number or name
//
// A final space also matches the end of the line, where editors trim it.
type wrapper struct {
	pattern string
	// tagsBuffers is set where the prefix goes on each buffer, and so can land inside a line.
	tagsBuffers bool
	needs       byte // a rare mark in the pattern, if it does not start with one
	// isPlain is set where a program's own text often starts like the prefix, so that one line does not prove it.
	isPlain bool
}

var wrappers = []*wrapper{
	{pattern: "[%j,%r]<std%a>:%_", tagsBuffers: true},        // Open MPI: [1,0]<stdout>: or [prterun-node1-4711@1,0]<stdout>:
	{pattern: "[%j,%r][%h:%p]<std%a>:%_", tagsBuffers: true}, // Open MPI 5, detailed
	{pattern: "[%r]<std%a>:%_", tagsBuffers: true},
	{pattern: "[%r] ", tagsBuffers: true},     // MPICH
	{pattern: "[%a %a %~%d %d:%d:%d %d]"},     // Open MPI's times
	{pattern: "%a %a %~%d %d:%d:%d %d"},       //
	{pattern: "[default%r]:"},                 // torchrun
	{pattern: "[rank%r]:"},                    // PyTorch
	{pattern: "[pod/%n] "},                    // kubectl logs --prefix
	{pattern: "[%T] "},                        // Jenkins
	{pattern: "[%n]:"},                        // torchrun with a role
	{pattern: "(pid=%p, ip=%h) "},             // Ray
	{pattern: "(pid=%p) "},                    //
	{pattern: "(%A pid=%p, ip=%h) "},          //
	{pattern: "(%A pid=%p) "},                 // Ray, vLLM
	{pattern: "%T %h %n[%p]: "},               // syslog
	{pattern: "%a %~%d %d:%d:%d %h %n[%p]: "}, //
	{pattern: "%a %~%d %d:%d:%d %h %n: "},     //
	{pattern: "%T "},                          // GitHub Actions, kubectl, docker
	{pattern: "%N\t%*\t%T ", needs: '\t'},     // gh run view --log
	{pattern: "%n %~%r: "},                    // srun --label in a heterogeneous job; see peel
	{pattern: "%~%r: "},                       // srun --label, ctest -V
	{pattern: "%~%d. "},                       // a numbered listing
	{pattern: "%~%d\t", needs: '\t'},          // cat -n
	{pattern: "# | "},                         // LLVM lit
	{pattern: "%n %~| ", needs: '|'},          // docker compose
	{pattern: "> "},                           // a Markdown quote
	{pattern: "%N\t", needs: '\t'},            // GNU parallel --tag
	{pattern: "%H: ", isPlain: true},          // pdsh, clush
}

// mayWrap is a quick test that s has the mark that w starts with, or one that it needs.
func (w *wrapper) mayWrap(s string) bool {
	if w.needs != 0 {
		return strings.IndexByte(s, w.needs) >= 0
	}
	return w.pattern[0] == '%' || s != "" && (s[0] == w.pattern[0] || s[0] == escape)
}

// peel returns s without w's prefix, and adds what the prefix says to t.
func (w *wrapper) peel(s string, t *tag) (rest string, ok bool) {
	var got tag
	p, i := w.pattern, 0
	for k := 0; k < len(p); k++ {
		for i < len(s) && s[i] == escape {
			i = codeEnd(s, i+1)
		}
		if c := p[k]; c != '%' {
			if i < len(s) && s[i] == c {
				i++
			} else if c == ' ' && lex.At(s, i, "\u00a0") {
				i += 2
			} else if c != ' ' || i < len(s) || k+1 < len(p) {
				return s, false
			}
			continue
		}
		k++
		stop := byte(' ')
		if k+1 < len(p) {
			stop = p[k+1]
		}
		end := field(p[k], s, i, stop)
		if end < 0 {
			return s, false
		}
		switch p[k] {
		case 'r':
			got.rank = s[i:end]
		case 'p':
			got.pid = s[i:end]
		case 'h', 'H':
			got.host = s[i:end]
		case 'n', 'N', 'A':
			if strings.ContainsFunc(s[i:end], isWordRune) { // a mark such as "#" or "*" names no one
				got.name = s[i:end]
			}
		}
		i = end
	}
	if got.rank != "" && got.name != "" && (got.name[0] != 'P' || lex.Int(got.name[1:]) == 0 && got.name != "P0") {
		return s, false // "step 3: " is no srun label
	}
	t.add(&got)
	return s[i:], true
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// field returns the end of the field of the given kind at s[i:], or -1.
func field(kind byte, s string, i int, stop byte) int {
	end := i
	switch kind {
	case '~':
		for lex.At(s, end, " ") {
			end++
		}
		return end
	case '_':
		if lex.At(s, i, " ") {
			end++
		}
		return end
	case '%':
		if lex.At(s, i, "%") {
			end++
		}
	case 'd', 'r', 'p':
		end = lex.NumberEnd(s, i)
	case 'a':
		for end < len(s) && lex.IsLetter(s[end]) {
			end++
		}
	case 'w':
		end = lex.Name(s, i)
	case 'H':
		return hostEnd(s, i)
	case 'A':
		end += max(strings.Index(s[i:min(i+256, len(s))], " pid="), 0)
	case 'j':
		for end < len(s) && end-i < 256 && s[end] > ' ' && strings.IndexByte(",[]", s[end]) < 0 {
			end++
		}
	case 'T':
		if i+19 > len(s) || s[i+4] != '-' || s[i+10] != 'T' || s[i+13] != ':' || !lex.IsDigit(s[i]) {
			return -1
		}
		for end = i + 19; end < len(s) && s[end] > ' ' && s[end] != ']'; {
			end++
		}
	case 'N', '*':
		end += max(strings.IndexByte(s[i:min(i+256, len(s))], '\t'), 0)
		if strings.Trim(s[i:end], ".#*=-") == "" { // a progress mark in front of an indented line
			return -1
		}
	default:
		for end < len(s) && end-i < 256 && s[end] > ' ' && s[end] != stop {
			end++
		}
	}
	if end == i {
		return -1
	}
	return end
}

// wrapperLike returns a wrapper that matches text such as prefix. Numbers may
// differ; so may words, if there is punctuation enough to go by.
func wrapperLike(prefix string) *wrapper {
	marks := 0
	for i := range len(prefix) {
		if lex.Name(prefix, i) == i && prefix[i] > ' ' {
			marks++
		}
	}
	var p strings.Builder
	text := strings.TrimRight(prefix, " ")
	for i := 0; i < len(text); {
		end := lex.Name(text, i)
		switch word := text[i:end]; {
		case text[i] == escape:
			end = codeEnd(text, i+1)
		case text[i] == ' ':
			end = field('~', text, i, 0)
			p.WriteString("%~")
		case word == "":
			end++
			p.WriteString(strings.ReplaceAll(text[i:end], "%", "%%"))
		case marks >= 2 || strings.ContainsAny(word, "0123456789"):
			p.WriteString("%w")
		default:
			p.WriteString(word)
		}
		i = end
	}
	if len(text) < len(prefix) {
		p.WriteByte(' ')
	}
	return &wrapper{pattern: p.String()}
}
