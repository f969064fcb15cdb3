package split_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/tracemend/tracemend/parse/internal/formats/chrome/split"
)

// pieces returns the texts of the events, and how much damage there is. It has another library check each value.
func pieces(t *testing.T, r io.Reader) (events []string, damage int) {
	t.Helper()
	line := int64(1)
	for batch := range split.New(r).Batches() {
		for _, p := range batch {
			isValue := p.Kind == split.Event || p.Kind == split.Member
			if isValue && !json.Valid([]byte(p.Text)) || !utf8.ValidString(p.Text) || p.Line < line {
				t.Fatalf("after line %d: %+v", line, p)
			}
			line = p.Line
			switch p.Kind {
			case split.Event:
				events = append(events, p.Text)
			case split.Damage:
				damage++
			default:
			}
		}
	}
	return events, damage
}

func TestMending(t *testing.T) {
	for broken, want := range map[string]string{
		`"name": "load "train" split", "pid": 1`:            `"name":"load \"train\" split","pid":1`,
		`"name": "5" disk", "cat": "c", "pid": 1`:           `"name":"5\" disk","cat":"c","pid":1`,
		`"name": "{"a": "b", "c": "d"}(1): run", "pid": 1`:  `"name":"{\"a\": \"b\", \"c\": \"d\"}(1): run","pid":1`,
		`"name": "{"name": "b", "ts": "d"}", "ts": 1`:       `"name":"{\"name\": \"b\", \"ts\": \"d\"}","ts":1`,
		`"name": "say "hi"", "pid": 1`:                      `"name":"say \"hi\"","pid":1`,
		`"name": "C:\new\Users\", "pid": 1`:                 `"name":"C:\\new\\Users\\","pid":1`,
		`"name": "a\tb\"c", "args": {"x": inf}`:             `"name":"a\tb\"c","args":{"x":"inf"}`,
		"\"name\": \"a\nb\xff\", \"pid\": 1":                `"name":"a\nb` + "\ufffd" + `","pid":1`,
		`"name": "half \ud83d", "pid": 1`:                   `"name":"half ` + "\ufffd" + `","pid":1`,
		`"args": {"a": , "b": [1, nan,], "c": x, y, "d":2}`: `"args":{"a":"","b":[1,"nan"],"c":"x, y","d":2}`,
		`"args": {, "a": "["[1]"]"}`:                        `"args":{"a":"[\"[1]\"]"}`,
		`"args": {"l": [{"name": 1}, {"name": -inf}]}`:      `"args":{"l":[{"name":1},{"name":"-inf"}]}`,
		"\"name\": \"a\"\n \"pid\": 1":                      `"name":"a","pid":1`,
	} {
		for _, gap := range []string{"", "\n"} {
			const sound = `{"ph":"i"}`
			text := `{"traceEvents":[` + strings.Join([]string{sound, `{"ph": "X", ` + broken + gap + `}`, sound}, ","+gap) + `]}`
			events, damage := pieces(t, strings.NewReader(text))
			diff := cmp.Diff([]string{sound, `{"ph":"X",` + want + `}`, sound}, events)
			if diff != "" || damage != 1 {
				t.Errorf("%s: %d cases of damage\n%s", broken, damage, diff)
			}
		}
	}
}

func TestHalvesOfTwoEventsAreNotJoined(t *testing.T) {
	const sound = `{"ph":"i","ts":1}`
	for name, torn := range map[string]string{
		"a hole":            `{"ph":"X","name":"fir` + strings.Repeat("\x00", 600) + `ond","ts":5,"dur":1}`,
		"repeated keys":     `{"ph":"X","name":"first","ts":1,"du"name":"second","ts":5,"dur":1}`,
		"a lost end":        `{"ph":"X","name":"first","ts":1,"args":{"a":1`,
		"many lost ends":    strings.Repeat(`{"ph":"X","args":`, 20_000) + "1",
		"longer than a gap": strings.Repeat("junk ", 600_000),
	} {
		events, damage := pieces(t, strings.NewReader(`[`+sound+`,`+torn+`,`+sound+`]`))
		if len(events) != 2 || damage == 0 {
			t.Errorf("%s: %d cases of damage, and %.200q", name, damage, events)
		}
	}
}

func TestValuesMayBeLongerThanAnyRead(t *testing.T) {
	long := `{"ph":"X","name":"` + strings.Repeat(`},{\"ph\":`, 300_000) + `"}`
	events, damage := pieces(t, iotest.HalfReader(strings.NewReader(`{"x":`+long+`,"traceEvents":[`+long+`,{}]}`)))
	if damage > 0 || !cmp.Equal(events, []string{long, "{}"}) {
		t.Errorf("%d events and %d cases of damage", len(events), damage)
	}
}

// FuzzSplit checks that all pieces are valid, and that a sound trace gives just what another library finds in it.
func FuzzSplit(f *testing.F) {
	seeds, err := filepath.Glob("../../../../testdata/json/*.json")
	if len(seeds) == 0 {
		f.Fatal("no seeds", err)
	}
	for _, name := range seeds {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		pieces(t, strings.NewReader(text))

		var object map[string]json.RawMessage
		isSound := json.Unmarshal([]byte(text), &object) == nil && object != nil && utf8.ValidString(text)
		if !isSound || strings.Contains(strings.ToLower(text), `\ud`) { // half a surrogate pair is mended
			return
		}
		event := `{"ph":"X","args":` + text + `}`
		events, damage := pieces(t, strings.NewReader(`{"x":`+text+`,"traceEvents":[`+event+`,`+event+`]}`))
		if damage > 0 || !cmp.Equal(events, []string{event, event}) {
			t.Fatalf("%d cases of damage, and %q", damage, events)
		}
	})
}
