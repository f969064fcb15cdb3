package unwrap

import (
	"cmp"
	"strings"

	"github.com/goccy/go-json"
)

// A journalEntry is the fields of systemd's journal that say what was written, and by whom.
type journalEntry struct {
	Message   *journalText `json:"MESSAGE"` // null if it is long and journalctl had no --all
	PID       journalText  `json:"_PID"`
	Host      journalText  `json:"_HOSTNAME"`
	Program   journalText  `json:"SYSLOG_IDENTIFIER"`
	Break     journalText  `json:"_LINE_BREAK"`
	Container journalText  `json:"CONTAINER_NAME"`
	Partial   journalText  `json:"CONTAINER_PARTIAL_MESSAGE"`
}

// A journalText is a string or, if it holds a byte that cannot be printed such as a colour's escape, a list of bytes.
type journalText string

func (t *journalText) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var list []uint16 // a list of bytes would be read as base64
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	text := make([]byte, len(list))
	for i, c := range list {
		text[i] = byte(c)
	}
	*t = journalText(text)
	return nil
}

// openJournal reads a line of journalctl -o json:
//
//	{"_HOSTNAME":"node7","_PID":"4000","SYSLOG_IDENTIFIER":"app","MESSAGE":"MSG"}
func openJournal(s string) (e envelope, ok bool) {
	if !strings.HasSuffix(s, "}") || !strings.Contains(s, `"MESSAGE"`) {
		return e, false
	}
	start := max(strings.IndexByte(s, '{'), 0)
	var entry journalEntry
	if json.Unmarshal([]byte(s[start:]), &entry) != nil || entry.Message == nil {
		return e, false
	}
	e.outer, e.stream = s[:start], "journal"
	e.text = strings.TrimRight(string(*entry.Message), "\r\n")
	e.more = entry.Break == "line-max" || entry.Partial == "true"
	e.writer = tag{host: string(entry.Host), name: string(cmp.Or(entry.Container, entry.Program))}
	if entry.Container == "" { // else the pid is that of the container's daemon
		e.writer.pid = string(entry.PID)
	}
	return e, true
}
