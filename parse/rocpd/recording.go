package rocpd

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A recording is one set of rocpd's tables, whose names end alike.
type recording struct {
	*database
	suffix string
}

// table returns the full name of a table such as "region".
func (r recording) table(stem string) string { return "rocpd_" + stem + r.suffix }

// readRecordings passes on the events of a rocpd database.
func readRecordings(ctx context.Context, db *database, suffixes []string, out *output) error {
	for _, suffix := range suffixes {
		err := checkVersion(db, recording{db, suffix}.table("metadata"), "rocpd", "3")
		if err != nil {
			return err
		}
	}
	for _, suffix := range suffixes {
		if len(suffixes) > 1 { // the rest of the suffix is the recording's guid
			out.session = strings.ReplaceAll(strings.TrimPrefix(suffix, "_"), "_", "-")
		}
		err := recording{db, suffix}.read(ctx, out)
		if err != nil {
			return err
		}
	}
	out.session = ""
	return nil
}

// read passes on the recording's events. A second connection reads the tables that only add to
// others. The arguments have more rows than all the rest together, so the calls come last.
func (r recording) read(ctx context.Context, out *output) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	db, err := open(ctx, r.pages)
	if err != nil {
		return err
	}
	defer db.close()
	second := recording{db, r.suffix}
	names, events, args := &catalog{recording: r}, &events{recording: second}, new(arguments)
	readEvents := sync.OnceValue(events.read)
	var beside errgroup.Group
	beside.Go(func() error { return inTurn(readEvents, func() error { return args.read(second) }) })

	device := &deviceReader{recording: r, names: names, events: events, awaitEvents: readEvents, out: out}
	err = inTurn(names.read, device.read)
	if err != nil {
		stop()
	}
	err = cmp.Or(err, beside.Wait())
	if err != nil {
		return err
	}
	r.losses = append(r.losses, second.losses...)
	host := &hostReader{recording: r, names: names, events: events, args: args, out: out}
	return inTurn(host.read, func() error { return names.describeProcesses(out) })
}
