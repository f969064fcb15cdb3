package correlate

import (
	"slices"

	"github.com/tracemend/tracemend/model"
)

const argSize = 64 // bytes

// share gives w a list of values that other work has too, without a copy. The first record of a piece
// of work that has any values decides, since the records for each of its counters repeat them.
func (ws *works) share(w *work, list []model.Arg) {
	if len(list) == 0 || w.extra != 0 {
		return
	}
	place := ws.shared[&list[0]]
	if place == 0 || len(ws.extras[place-1]) != len(list) {
		if ws.shared == nil {
			ws.shared = map[*model.Arg]uint32{}
		}
		ws.extras = append(ws.extras, list)
		place = uint32(len(ws.extras))
		ws.shared[&list[0]] = place
		ws.canvas.Hold(argSize * int64(len(list)))
	}
	w.extra, w.sharesExtra = place, true
}

// unshare gives w a list of its own, to which values can be added.
func (ws *works) unshare(w *work) {
	if !w.sharesExtra {
		return
	}
	own := slices.Clone(ws.extras[w.extra-1])
	ws.extras = append(ws.extras, own)
	w.extra, w.sharesExtra = uint32(len(ws.extras)), false
	ws.canvas.Hold(argSize * int64(len(own)))
}
