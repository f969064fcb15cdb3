package unwrap

import (
	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/clock"
	"github.com/tracemend/tracemend/parse/internal/scan"
)

// hasRoomForStamp reports whether the wrappers of l are long enough to hold a time.
func hasRoomForStamp(l *scan.Line) bool { return len(l.Physical)-len(l.Raw) > len("12:00:00") }

// readStamp gives l the time in its wrappers. Of records with a time of their own, some are enough to relate the two clocks.
func readStamp(l *scan.Line) {
	const allUpTo, oneIn = 1024, 17 // a prime, so that ranks that write in turn are all met
	if l.Clock == format.NoClock || l.Number <= allUpTo || l.Number%oneIn == 0 {
		l.Stamp = clock.WrapperStamp(l.Physical, l.Raw)
	}
}
