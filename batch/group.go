package batch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/tracemend/tracemend/parse"
)

// A seat is the place of one run in the task of its folder.
type seat struct {
	task *task
	row  *Row
}

// walkFolders makes a task of each folder. It walks twice: an archive lists its members in any order, so only
// a whole walk tells what a folder holds and whether that has changed, and a large member cannot be kept until then.
func (r *runner) walkFolders(ctx context.Context) {
	seats, missing := map[string][]seat{}, map[*task]int{} // by the name of a run; how many each task waits for
	for _, t := range r.listFolders(ctx) {
		if ctx.Err() != nil || !r.isToDo(t) {
			continue
		}
		missing[t] = len(t.members)
		for _, row := range t.members {
			seats[row.Input] = append(seats[row.Input], seat{t, row})
		}
	}
	if len(missing) == 0 {
		return
	}
	for run := range r.runs(ctx, func(*parse.Run, error) {}) { // the first walk has reported the errors
		if len(seats[run.Name]) == 0 {
			continue
		}
		s := seats[run.Name][0]
		seats[run.Name] = seats[run.Name][1:]
		r.give(ctx, s.task, run, s.row)
		missing[s.task]--
		if missing[s.task] == 0 {
			delete(missing, s.task)
			r.submit(ctx, s.task)
		}
		if len(missing) == 0 {
			break
		}
	}
	for t := range missing { // some of its files have gone since the first walk
		t.row.Stamp = ""
		r.submit(ctx, t)
	}
}

// listFolders returns a task for each folder that directly holds a file, in the order of their first files.
func (r *runner) listFolders(ctx context.Context) (tasks []*task) {
	bySource := map[string]*task{}
	for run := range r.runs(ctx, r.enterUnread) {
		name, mirrored := folderOf(run)
		// The separator sets an archive's top folder apart from the archive, which has a row if it is corrupt.
		source := absolute(name) + string(filepath.Separator)
		t := bySource[source]
		if t == nil {
			t = &task{row: r.catalog.meet(name, source, ""), path: mirrored}
			bySource[source], tasks = t, append(tasks, t)
		}
		t.expect(run, r.meet(run))
	}
	for _, t := range tasks {
		t.row.Stamp = stampOf(t.members)
	}
	return tasks
}

// folderOf returns the name of a run's folder, and the path that its trace mirrors.
func folderOf(run *parse.Run) (name, mirrored string) {
	name, mirrored = filepath.Dir(run.Name), path.Dir(run.Path)
	if mirrored != "." {
		return name, mirrored
	}
	info, err := os.Stat(run.Name)
	if err == nil && info.IsDir() { // the folder that was given is one profiler's run
		return run.Name, run.Path
	}
	return name, filepath.Base(absolute(name))
}

// stampOf returns a stamp that changes when a file of a folder changes, comes or goes.
func stampOf(members []*Row) string {
	hash := sha256.New()
	for _, row := range members {
		hash.Write([]byte(row.Source + "\n" + row.Stamp + "\n"))
	}
	return fmt.Sprintf("%d#%x", len(members), hash.Sum(nil)[:16])
}
