package model

import (
	"cmp"
	"math"
	"slices"
)

// A Diff says what changed from one run to another. Its JSON keys are stable. Times are in nanoseconds.
type Diff struct {
	// Changes has the names whose count, time or number of measured spans differs, the largest change in time first, and then in count.
	Changes []Change       `json:"changes"`
	Devices []DeviceChange `json:"devices"`
	// Total is nil unless both runs have measured time of one kind, and Incomparable is "".
	Total *TotalChange `json:"total"`
	// Incomparable says why the runs' totals tell nothing of their speed: one ended early, or lacks lines or times.
	Incomparable string  `json:"incomparable"`
	Old          Outcome `json:"old"`
	New          Outcome `json:"new"`
}

// A Change compares the spans of one name. A name that is new or gone has a Count of 0 on the other side.
type Change struct {
	Category string `json:"category"`
	Name     string `json:"name"`
	Old      Sample `json:"old"`
	New      Sample `json:"new"`
	// Time is the change in total time. It is 0 if either run has such spans and measures none.
	// If one run lacks the times of more of them than the other, those count at their run's mean.
	Time Time `json:"change_ns"`
	// ByCount is the part of Time that more or fewer calls make at the old time per call, and ByLength the rest.
	ByCount  Time `json:"by_count_ns"`
	ByLength Time `json:"by_length_ns"`
	// LengthIsNoise says that the spread of the calls explains the change in time per call.
	LengthIsNoise bool `json:"length_is_noise"`
	// Noise says that the count has not changed either.
	Noise bool `json:"noise"`
}

// A DeviceChange compares how a GPU was used. A side is nil if that run has no counterpart of the GPU.
type DeviceChange struct {
	Old *Device `json:"old"`
	New *Device `json:"new"`
	// Busy and Idle are the changes in those times, and 0 if a side is nil or the runs are incomparable.
	Busy Time `json:"busy_change_ns"`
	Idle Time `json:"idle_change_ns"`
}

// A TotalChange compares the one figure that stands for a whole run.
type TotalChange struct {
	// Of is "device", for the sum of the measured kernels and copies. Unless both runs
	// have any it is "call", or failing that "operator".
	Of      string  `json:"of"`
	Old     Time    `json:"old_ns"`
	New     Time    `json:"new_ns"`
	Percent float64 `json:"percent"` // of growth; negative if it shrank
}

// An Outcome is the most urgent finding of a run.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	Text    string  `json:"text"`
	Position
	Urgency int `json:"urgency"`
	Runs    int `json:"runs"` // see [Summary]
}

// Compare returns what changed between two summaries, which may come from different formats.
func Compare(before, after *Summary) *Diff {
	d := &Diff{
		Changes: []Change{}, Devices: pairDevices(before.Devices, after.Devices), Total: totalChange(before, after),
		Old: outcomeOf(before), New: outcomeOf(after),
	}
	pairs := pairStatistics(before.Statistics, after.Statistics)
	d.Incomparable = whyIncomparable(before, after, pairs)
	if d.Incomparable != "" {
		d.Total = nil
		for i := range d.Devices {
			d.Devices[i].Busy, d.Devices[i].Idle = 0, 0
		}
	}
	for _, c := range pairs {
		c.explain()
		if c.Time != 0 || c.Old.Count != c.New.Count || c.Old.Measured != c.New.Measured {
			d.Changes = append(d.Changes, c)
		}
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(abs(b.Time), abs(a.Time)), cmp.Compare(abs(b.New.Count-b.Old.Count), abs(a.New.Count-a.Old.Count)))
	})
	return d
}

func abs[T Time | int64](v T) T { return max(v, -v) }

// explain works out the change from its two sides.
func (c *Change) explain() {
	if c.Old.lacksTimes() || c.New.lacksTimes() {
		return
	}
	c.Time = c.New.Total - c.Old.Total
	if c.Old.Count == 0 || c.New.Count == 0 {
		c.ByCount = c.Time
		return
	}
	lacksAsMany := c.Old.untimed() == c.New.untimed()
	if !lacksAsMany {
		c.Time = Time(math.Round(float64(c.New.Count)*c.New.Mean() - float64(c.Old.Count)*c.Old.Mean()))
	}
	c.ByCount = Time(float64(c.New.Count-c.Old.Count) * c.Old.Mean())
	c.ByLength = c.Time - c.ByCount
	c.LengthIsNoise = isNoise(&c.Old, &c.New)
	c.Noise = c.LengthIsNoise && c.Old.Count == c.New.Count && lacksAsMany
}

func outcomeOf(s *Summary) Outcome {
	f := s.MostUrgent()
	return Outcome{f.Verdict, f.Text, f.Position, f.Urgency, s.Runs}
}

// A totalKind is what may stand for a whole run.
type totalKind struct {
	of         string
	categories []Category
}

func (k totalKind) has(category string) bool {
	return slices.ContainsFunc(k.categories, func(c Category) bool { return c.String() == category })
}

var deviceTotal = totalKind{"device", []Category{CategoryKernel, CategoryCopy}}

// totalKindOf returns the best kind that both runs have measured. If there is none, it is the zero value.
func totalKindOf(before, after *Summary) totalKind {
	for _, kind := range []totalKind{deviceTotal, {"call", []Category{CategoryAPI}}, {"operator", []Category{CategoryOperator}}} {
		if before.timeIn(kind) > 0 && after.timeIn(kind) > 0 {
			return kind
		}
	}
	return totalKind{}
}

func totalChange(before, after *Summary) *TotalChange {
	kind := totalKindOf(before, after)
	if kind.of == "" {
		return nil
	}
	c := TotalChange{Of: kind.of, Old: before.timeIn(kind), New: after.timeIn(kind)}
	c.Percent = 100 * float64(c.New-c.Old) / float64(c.Old)
	return &c
}

func (s *Summary) timeIn(kind totalKind) (total Time) {
	for _, st := range s.Statistics {
		if kind.has(st.Category) {
			total += st.Total
		}
	}
	return total
}

// pairDevices pairs the GPUs that have the same names, and the rest in their order, since pids differ between runs.
func pairDevices(before, after []Device) []DeviceChange {
	pairs := make([]DeviceChange, len(before))
	unpaired := slices.Clone(after)
	take := func(pair *DeviceChange, i int) {
		if pair.New == nil && 0 <= i && i < len(unpaired) {
			pair.New = new(unpaired[i])
			pair.Busy, pair.Idle = pair.New.Busy-pair.Old.Busy, pair.New.Idle-pair.Old.Idle
			unpaired = slices.Delete(unpaired, i, i+1)
		}
	}
	for i, old := range before {
		pairs[i].Old = &old
		take(&pairs[i], slices.IndexFunc(unpaired, func(d Device) bool { return d.Name == old.Name && d.Process == old.Process }))
	}
	for i := range pairs {
		take(&pairs[i], 0)
	}
	for _, d := range unpaired {
		pairs = append(pairs, DeviceChange{New: &d})
	}
	return pairs
}
