package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Names shortens the names of one page, so that each keeps what tells it from the others
// and no two read the same. The zero value is ready.
type Names struct {
	learned map[string]bool
	uses    map[string]int    // by word: how many of the learned names have it
	owners  map[string]string // by text that has been shown: the name it stands for
}

// These bound the work on a page with very many or very long names.
const (
	maxLearned = 4096
	maxName    = 8192
)

// Learn notes a name that others should be told from, whether or not it is shown.
func (n *Names) Learn(name string) {
	if n.learned == nil {
		n.learned, n.uses, n.owners = map[string]bool{}, map[string]int{}, map[string]string{}
	}
	if n.learned[name] || len(n.learned) == maxLearned {
		return
	}
	n.learned[name] = true
	_, arguments := splitTemplate(plainName(name))
	slices.Sort(arguments)
	for _, word := range slices.Compact(arguments) {
		n.uses[word]++
	}
}

// Short returns Safe(name) in at most width characters, and unlike what it has returned for any other name.
func (n *Names) Short(name string, width int) string {
	n.Learn(name)
	width = max(width, 24)
	rival := ""
	for _, text := range n.forms(name, width) {
		if utf8.RuneCountInString(text) > width {
			continue
		}
		if n.claim(text, name) {
			return text
		}
		rival = cmp.Or(rival, n.owners[text])
		break // any shorter form would tell even less
	}
	text := contrast(name, rival, width)
	for number := 2; !n.claim(text, name); number++ {
		suffix := fmt.Sprintf(" #%d", number)
		text = contrast(name, rival, width-len(suffix)) + suffix
	}
	return text
}

func (n *Names) claim(text, name string) bool {
	owner, taken := n.owners[text]
	if !taken {
		n.owners[text] = name
	}
	return !taken || owner == name
}

// forms returns ways to write a name, the fullest first. The last one fits.
func (n *Names) forms(name string, width int) []string {
	whole := Safe(name[:min(len(name), maxName)])
	plain := plainName(name)
	return []string{whole, withoutParameters(whole), plain, withoutFolders(plain), Clip(n.essence(plain, width), width)}
}

// withoutFolders shortens the path at the start of a Python function's name:
//
//	torch/nn/modules/module.py(1779): _call_impl
func withoutFolders(name string) string {
	path, _, _ := strings.Cut(name, " ")
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		return "..." + name[slash:]
	}
	return name
}

// essence keeps the function's name and the most telling words of its template arguments:
//
//	vectorized_elementwise_kernel<..., FillFunctor, ...>
func (n *Names) essence(plain string, width int) string {
	function, words := splitTemplate(plain)
	if len(words) == 0 {
		return plain
	}
	// A word that few other names have tells most. Of equally rare ones, a long one is the likelier to be a functor.
	order := make([]int, len(words))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(n.commonness(words[a]), n.commonness(words[b])), cmp.Compare(len(words[b]), len(words[a])))
	})
	kept := make([]bool, len(words))
	const mostWords = 4
	count := 0
	for _, i := range order {
		isFiller := count > 0 && slices.Contains(plumbing, words[i])
		if count == mostWords || isFiller || slices.Index(words, words[i]) < i {
			continue
		}
		kept[i] = true
		// The first word stays even if the function's own name must then be cut.
		kept[i] = count == 0 || len(function)+len(joinKept(words, kept)) <= width
		count++
	}
	arguments := joinKept(words, kept)
	return Clip(function, width-len(arguments)) + arguments
}

// plumbing has the words that say how a kernel is called, and not what it does.
var plumbing = []string{
	"lambda", "operator", "const", "unsigned", "TensorIteratorBase", "TensorIterator",
	"OffsetCalculator", "TrivialOffsetCalculator", "LoadWithoutCast", "StoreWithoutCast", "LoadWithCast", "StoreWithCast",
	"gpu_kernel_impl", "gpu_kernel_impl_nocast", "BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor", "Array", "array", "char",
}

// commonness ranks a word. Numbers and short types come after names, however rare they are.
func (n *Names) commonness(word string) int {
	const longestType = len("double")
	switch {
	case slices.Contains(plumbing, word):
		return 3 * maxLearned
	case len(word) <= longestType:
		return maxLearned + n.uses[word]
	}
	return n.uses[word]
}

func joinKept(words []string, kept []bool) string {
	var parts []string
	for i, word := range words {
		switch {
		case kept[i]:
			parts = append(parts, word)
		case i == 0 || kept[i-1]:
			parts = append(parts, "...")
		}
	}
	return "<" + strings.Join(parts, ", ") + ">"
}

// contrast shows the start of a name, and the place where it first differs from a rival.
func contrast(name, rival string, width int) string {
	if plainName(name) != plainName(rival) {
		name, rival = plainName(name), plainName(rival)
	}
	own, other := []rune(Safe(name)), []rune(Safe(rival))
	at := 0
	for at < min(len(own), len(other)) && own[at] == other[at] {
		at++
	}
	const lead = 8 // characters before the difference
	head := (width - len("...")) / 2
	from := min(at-lead, len(own)-(width-head-len("...")))
	if from <= head {
		return Clip(string(own), width)
	}
	return string(own[:head]) + "..." + Clip(string(own[from:]), width-head-len("..."))
}
