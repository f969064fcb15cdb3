package export

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/model"
)

func TestLongOutputIsSharedAmongSegments(t *testing.T) {
	var b model.Builder
	track := b.AddTrack(model.Track{Process: b.AddProcess(model.Process{Name: "job"}), Name: "output", Kind: model.TrackNotes})
	text := strings.Repeat("x", maxSegmentText/4)
	for at := range model.Time(10) {
		b.Add(&model.Span{Track: track, Category: model.CategoryOutput, Name: "x", Text: text, Start: at, End: at})
	}
	l, err := newLayout(t.Context(), b.Build())
	if err != nil {
		t.Fatal(err)
	}
	var sizes []int
	l.segments(perfettoSegment, func(s segment) bool {
		sizes = append(sizes, len(s.slots))
		return true
	})
	if want := []int{4, 4, 2}; !slices.Equal(sizes, want) {
		t.Errorf("the segments have %v events, want %v", sizes, want)
	}
}
