package rocpd

import (
	"strings"
	"unicode/utf8"

	"github.com/tracemend/tracemend/parse/format"
)

// arguments holds the arguments of each call as one text, by the id of its event.
type arguments struct {
	byEvent byID[string]
	room    format.Records // owns the texts

	// These are of the call whose rows are being read.
	event   int64
	text    []byte
	isShort bool // it is beside a gap, and so may lack some
}

// read makes "dst=0x7ef7, sizeBytes=64" of rows such as these.
//
//	event_id|name|value
//	6|dst|0x7ef7
//	6|sizeBytes|64
func (a *arguments) read(r recording) error {
	var event int64
	var name, value string
	afterGap := false
	gap := func() { a.isShort, afterGap = true, true }
	wanted := columns{integer("event_id", &event), text("name", &name), text("value", &value)}
	err := r.scanWithGaps(r.table("arg"), wanted, gap, func(int64) error {
		if event != a.event {
			a.endCall()
			a.event, a.isShort = event, afterGap
			a.text = append(a.text, a.byEvent.get(event)...)
		}
		afterGap = false
		if len(a.text) > 0 {
			a.text = append(a.text, ", "...)
		}
		a.text = append(append(append(a.text, name...), '='), value...)
		return nil
	})
	a.endCall()
	return err
}

func (a *arguments) endCall() {
	if len(a.text) > 0 && !a.isShort {
		text := a.room.Keep(a.text)
		if !utf8.ValidString(text) {
			text = strings.ToValidUTF8(text, "\ufffd")
		}
		*a.byEvent.at(a.event) = text
	}
	a.text = a.text[:0]
}
