package batch

import (
	"context"
	"slices"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

// A reader makes one trace of the runs that the walk gives it, and marks the rows of those without records.
// It keeps the runs for a worker, unless one is streamed: that has to be read before the walk goes on.
type reader struct {
	rows map[*parse.Run]*Row // a feed reads it only while the walk waits, or after the last run
	kept []*parse.Run
	feed *feed // nil until a run is streamed
}

func (r *reader) add(ctx context.Context, run *parse.Run, row *Row) {
	if r.rows == nil {
		r.rows = map[*parse.Run]*Row{}
	}
	r.rows[run] = row
	r.kept = append(r.kept, run)
	if run.Streamed && r.feed == nil {
		r.feed = startFeed(ctx, r.skip)
	}
	if r.feed != nil {
		r.feed.send(r.kept)
		r.kept = nil
	}
}

func (r *reader) skip(run *parse.Run, why error) { r.rows[run].fail(why) }

// finish returns the trace, once all runs have been added.
func (r *reader) finish(ctx context.Context) (*model.Trace, error) {
	if r.feed != nil {
		return r.feed.end()
	}
	return parse.Join(ctx, slices.Values(r.kept), r.skip)
}

// abandon is finish for a batch whose context has ended.
func (r *reader) abandon() {
	if r.feed != nil {
		_, _ = r.feed.end() // the batch returns the context's error
	}
}

// A feed reads runs on a goroutine of its own, as they are sent.
type feed struct {
	runs  chan *parse.Run
	taken chan struct{} // the walk may go on from the last run
	ended chan struct{} // trace and err are set
	trace *model.Trace
	err   error
}

func startFeed(ctx context.Context, skip func(*parse.Run, error)) *feed {
	f := &feed{runs: make(chan *parse.Run), taken: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		f.trace, f.err = parse.Join(ctx, f.all, skip)
	}()
	return f
}

func (f *feed) all(yield func(*parse.Run) bool) {
	for run := range f.runs {
		wantsMore := yield(run)
		f.taken <- struct{}{}
		if !wantsMore {
			return
		}
	}
}

// send returns when the streamed ones among some runs have been read, or reading has failed.
func (f *feed) send(runs []*parse.Run) {
	for _, run := range runs {
		select {
		case f.runs <- run:
			<-f.taken
		case <-f.ended:
		}
	}
}

func (f *feed) end() (*model.Trace, error) {
	close(f.runs)
	<-f.ended
	return f.trace, f.err
}
