package batch

import (
	"fmt"
	"hash/crc32"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// names gives each input an output name of its own, also where the file system
// ignores case. Every shard names every input, in the same order, so they agree.
type names struct {
	files, folders map[string]bool
	repeats        map[string]int
}

// maxElement leaves room for an ending within the 255 bytes that file systems allow.
const maxElement = 200

func (n *names) reserve(name string) {
	if n.files == nil {
		n.files, n.folders, n.repeats = map[string]bool{}, map[string]bool{}, map[string]int{}
	}
	name = strings.ToLower(name)
	n.files[name] = true
	for dir := path.Dir(name); dir != "." && dir != "/" && !n.folders[dir]; dir = path.Dir(dir) {
		n.folders[dir] = true
	}
}

// take returns an unused name that mirrors a run's path.
func (n *names) take(runPath, ending string) string {
	name := ""
	for element := range strings.SplitSeq(strings.Trim(runPath, "/"), "/") {
		if n.files[strings.ToLower(name)] || name != "" && !strings.Contains(name, "/") && isOurs(name) {
			name += "~" // a trace or the index is in the way of this folder
		}
		name = path.Join(name, safeElement(element))
	}
	key, unique := strings.ToLower(name), name+ending
	for n.files[strings.ToLower(unique)] || n.folders[strings.ToLower(unique)] {
		n.repeats[key]++
		unique = fmt.Sprintf("%s~%d%s", name, n.repeats[key]+1, ending)
	}
	n.reserve(unique)
	return unique
}

var tempName = regexp.MustCompile(`^` + regexp.QuoteMeta(tempPrefix) + `(-\d+-of-\d+)?$`)

// isOurs reports whether a name at the top of the output folder is an index or a temporary folder.
func isOurs(name string) bool {
	return indexName.MatchString(name) || tempName.MatchString(name)
}

// safeElement makes one element of a path harmless on any system.
func safeElement(element string) string {
	safe := strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r < 0xa0 || r == '\ufffd' || strings.ContainsRune(`\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, element)
	if strings.Trim(safe, ". ") == "" || !filepath.IsLocal(safe) {
		safe = "_" + safe
	}
	if len(safe) > maxElement {
		safe = fmt.Sprintf("%s~%08x", strings.ToValidUTF8(safe[:maxElement-9], ""), crc32.ChecksumIEEE([]byte(element)))
	}
	return safe
}
