package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/format"
)

// A traceback is what the lines before an exception say of it. The zero value knows of none.
type traceback struct {
	open    bool // it has had no last line yet
	reach   int  // for how many more lines of output it counts
	excused bool // Python, or the logger that prints it, says that the program goes on
	fatal   string
	place   string // of its innermost frame
	thrown  string // the type of a C++ exception

	next excuse // for the traceback that is about to start
}

type excuse struct {
	reach int
	fatal string // "" if it ends nothing at all
}

const (
	// Where ranks share a console, others' lines come between those of one traceback.
	tracebackReach = 50
	// Only the text of a warning comes between an excuse and its traceback.
	excuseReach = 2
)

// outermost holds the functions in which the traceback of an exception that nothing caught begins.
var outermost = []string{"<module>", "_run_module_as_main", "_bootstrap", "_wrap"}

// pass takes a line of other output.
func (t *traceback) pass() {
	t.next.reach = max(t.next.reach-1, 0)
	t.reach = max(t.reach-1, 0)
	t.open = t.open && t.reach > 0
}

func (t *traceback) begin(r *format.Record) {
	next := t.next
	start, _, _ := strings.Cut(r.Text, "Traceback (")
	*t = traceback{open: true, reach: tracebackReach, excused: warningPrefix().MatchString(around(start, 0))}
	if next.reach > 0 {
		t.excused, t.fatal = next.fatal == "", next.fatal
	}
}

// take takes a line that is no report, and tells of one to come.
func (t *traceback) take(r *format.Record, sh *shape) {
	switch sh.role {
	case excuses:
		t.next = excuse{excuseReach, sh.fatal}
	case opensTraceback:
		t.begin(r)
	case isFrame:
		t.takeFrame(r)
	case throws:
		*t = traceback{reach: tracebackReach, fatal: model.FatalSurely, thrown: strings.Clone(valueOf(r, "type"))}
	default: // another format's exception has ended it
		t.open = false
	}
}

func (t *traceback) takeFrame(r *format.Record) {
	function := valueOf(r, "function")
	if !t.open { // the header is cut off, or another rank's exception came between
		t.begin(&format.Record{})
		t.fatal = cmp.Or(t.fatal, model.FatalLikely)
	}
	if slices.Contains(outermost, function) {
		t.fatal = cmp.Or(t.fatal, model.FatalLikely)
	}
	t.fatal = cmp.Or(t.fatal, model.FatalPerhaps)
	t.reach, t.place = tracebackReach, valueOf(r, "file")+":"+valueOf(r, "line")
	if function != "" {
		t.place += " in " + function
	}
}

// admits reports whether a line that looks like an exception is one.
func (t *traceback) admits(sh *shape) bool {
	if sh.cues == anyType {
		return t.open && t.place != ""
	}
	return t.reach > 0
}

// end gives a report what the lines before it have said.
func (t *traceback) end(r *format.Record) {
	switch {
	case t.open:
		addArg(r, "raised at", t.place)
		if t.excused && r.Category == model.CategoryError {
			r.Status = model.StatusNegative
		}
	case t.thrown != "" && t.reach > 0:
		addArg(r, "type", t.thrown)
	default:
		t.fatal = ""
	}
	// A server that catches the failure of a GPU has still lost that work, so it takes as much to clear it.
	if r.Name != model.ErrorException && t.fatal == model.FatalPerhaps {
		t.fatal = ""
	}
	if r.Category == model.CategoryError {
		addArg(r, model.ArgFatal, cmp.Or(t.fatal, model.FatalLikely))
	}
	*t = traceback{reach: t.reach}
}
