package clock_test

import (
	"testing"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/clock"
)

func TestTicksAreSpreadBetweenTheirNeighbours(t *testing.T) {
	var p clock.Placer
	p.SawTimed(clock.Moment{Tick: 1000, Time: 7_000_000}) // no untimed event is next to this one
	p.SawTimed(clock.Moment{Tick: 2000, Time: 9_000_000})
	p.SawUntimed()
	p.SawTimed(clock.Moment{Tick: 6000, Time: 9_000_400})
	p.Settle(6000)
	for tick, want := range map[model.Time]model.Time{1000: 8_999_000, 2000: 9_000_000, 3000: 9_000_100, 5000: 9_000_300, 8000: 9_002_400} {
		if got := p.Place(tick); got != want {
			t.Errorf("tick %d is at %d, want %d", tick, got, want)
		}
	}
}

func TestTicksKeepTheirOrderWhereTimesGoBack(t *testing.T) {
	var p clock.Placer
	p.Pin(clock.Moment{Tick: 4000, Time: 100_000})
	p.Pin(clock.Moment{Tick: 1000, Time: 500_000})
	p.Settle(4000)
	for tick := model.Time(1000); tick < 5000; tick += clock.Step {
		if p.Place(tick+clock.Step) <= p.Place(tick) {
			t.Errorf("tick %d is at %d, and the next at %d", tick, p.Place(tick), p.Place(tick+clock.Step))
		}
	}
}

func TestTicksStartAtTheEarliestLateRecord(t *testing.T) {
	var p clock.Placer
	p.SawLate(900)
	p.SawLate(500)
	p.Settle(0)
	if got := p.Place(2000); got != 2500 {
		t.Errorf("tick 2000 is at %d, want 2500", got)
	}
}
