package parse

import (
	"context"
	"iter"

	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse/internal/input"
)

// Join reads some of the runs that [Runs] has listed into one trace, as [Files] would,
// with the options that were given to Runs. A streamed run has been read by the time the next is drawn.
//
// passedOver, unless it is nil, is called for each run that holds no records, with
// the reason. If none holds any, the error is [ErrNoRecords].
func Join(ctx context.Context, runs iter.Seq[*Run], passedOver func(*Run, error)) (*model.Trace, error) {
	next, stop := iter.Pull(runs)
	defer stop()
	first, ok := next()
	if !ok {
		return nil, &noRecords{cause: "there are no files to read"}
	}
	listed := map[*input.Run]*Run{}
	c := *first.config
	if passedOver != nil {
		c.onPassOver = func(run *input.Run, why error) { passedOver(listed[run], why) }
	}
	return c.whole(ctx, func(yield func(*input.Run) bool) {
		for run, more := first, true; more; run, more = next() {
			listed[run.run] = run
			if !yield(run.run) {
				return
			}
		}
	})
}
