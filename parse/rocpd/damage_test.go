package rocpd_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
	"github.com/tracemend/tracemend/parse"
)

const launchArgs = "function_address=0x201470, numBlocks={z=1, y=1, x=4}, dimBlocks={z=1, y=1, x=256}, args=0x7ffec90344e0, sharedMemBytes=0, stream=0"

// checkLaunches fails if a trace has a call, a kernel or an arrow that launches.sql does not.
func checkLaunches(t *testing.T, trace *model.Trace) {
	t.Helper()
	spans := tracetest.ByID(trace)
	for _, s := range spans {
		time := model.Time(1676717768000000 + 10000*s.Line)
		var isRight bool
		switch s.Category {
		case model.CategoryAPI:
			hasAllArgsOrNone := s.Args == "" || s.Args == launchArgs
			isRight = s.Start == time && s.End == time+3000 && hasAllArgsOrNone
		case model.CategoryKernel:
			isRight = s.Start == time+5000 && s.End == time+9000
		default:
			isRight = s.Category == model.CategoryDamage
		}
		if !isRight {
			t.Fatalf("invented: %+v", s)
		}
	}
	for f := range trace.Flows() {
		if spans[f.From].Line != spans[f.To].Line {
			t.Fatalf("an arrow leads from call %d to kernel %d", spans[f.From].Line, spans[f.To].Line)
		}
	}
}

func TestACutFileGivesItsWholePages(t *testing.T) {
	const all = 300
	file := build(t, launches(all))
	var sizes []int
	for size := 50; size < len(file); size += pageSize + 333 {
		sizes = append(sizes, size)
	}
	events := 0
	for _, size := range append(sizes, len(file)-1) {
		trace, err := tryRead(t, file[:size])
		if errors.Is(err, parse.ErrNoRecords) && events == 0 {
			continue
		}
		check(t, err)
		checkLaunches(t, trace)
		before := events
		events = count(trace, model.CategoryAPI) + count(trace, model.CategoryKernel)
		if events < before || !strings.Contains(damageOf(trace), "the database is cut") {
			t.Fatalf("%d bytes give %d events after %d, and this damage:\n%s", size, events, before, damageOf(trace))
		}
	}
	const leastRowSize = 50
	if events < 2*all-pageSize/leastRowSize {
		t.Errorf("all but the last byte gives %d events", events)
	}
}

func TestCutCompressionGivesWhatCameBefore(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(build(t, launches(2000))))
	check(t, w.Close())
	trace := read(t, packed.Bytes()[:packed.Len()*9/10])
	checkLaunches(t, trace)
	if count(trace, model.CategoryAPI) != 2000 || strings.Count(damageOf(trace), "truncated input") != 1 {
		t.Errorf("%d calls, and this damage:\n%s", count(trace, model.CategoryAPI), damageOf(trace))
	}
}

func TestALostPageCostsOnlyItsOwnRows(t *testing.T) {
	const all = 300
	file := build(t, launches(all))
	const tablePages, leaf = 24, 13 // the first pages are the tables' roots; the type of a page with rows
	for at := tablePages * pageSize; at < len(file); at += pageSize {
		if file[at] != leaf {
			t.Fatalf("the page at %d has the type %d", at, file[at])
		}
		rows := int(file[at+3])<<8 | int(file[at+4])
		holed := slices.Clone(file)
		clear(holed[at : at+pageSize])
		trace := read(t, holed)
		checkLaunches(t, trace)
		lost := 2*all - count(trace, model.CategoryAPI) - count(trace, model.CategoryKernel)
		damage := damageOf(trace)
		if !strings.Contains(damage, "region") && !strings.Contains(damage, "kernel_dispatch") {
			rows = 0
		}
		if lost != rows || strings.Count(damage, "cannot be read") != 1 {
			t.Fatalf("the page at %d costs %d events, not %d, with this damage:\n%s", at, lost, rows, damage)
		}
	}
}

func TestACounterBesideAGapIsLeftOutAndNotShort(t *testing.T) {
	file := build(t, launches(40)+`INSERT INTO rocpd_pmc_event_UUID (event_id, pmc_id, value)
		SELECT 1000000 + a.i, 1, 1 FROM launch a CROSS JOIN launch b`)
	clear(file[len(file)-4*pageSize:][:pageSize])
	withCounter := 0
	for _, kernel := range tracetest.Select(read(t, file), model.CategoryKernel, "") {
		last := kernel.Extra[len(kernel.Extra)-1]
		if last.Name != "SQ_WAVES" {
			continue
		}
		withCounter++
		if last.Number != 40 {
			t.Errorf("kernel %d has the sum %v", kernel.Line, last.Number)
		}
	}
	if withCounter < 30 || withCounter == 40 {
		t.Errorf("%d kernels have the counter", withCounter)
	}
}

func TestCorruptBytesGiveATraceOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, sql := range []string{script("3.0.5", "rocpd.sql", "events.sql"), script("3", "rpd.sql")} {
		file, traces := build(t, sql), 0
		for range 60 {
			corrupt := slices.Clone(file)
			for range 8 {
				const rowsAtEnd = 200 // a page is filled from its end
				page := random.IntN(len(file) / pageSize)
				corrupt[(page+1)*pageSize-1-random.IntN(rowsAtEnd)] = byte(random.Uint32())
			}
			trace, err := tryRead(t, corrupt)
			if err == nil {
				tracetest.Check(t, trace)
				traces++
			}
		}
		if traces < 30 {
			t.Errorf("only %d files gave a trace", traces)
		}
	}
}

func TestRPDRowsWhoseStringsAreLostGoByTheirCalls(t *testing.T) {
	trace := read(t, build(t, script("2", "rpd.sql")+"DELETE FROM rocpd_string WHERE id IN (6, 8, 9, 10, 11)"))
	// Of the four kernels, the two of the graph could have been copies.
	got := []int{count(trace, model.CategoryKernel), count(trace, model.CategoryCopy), count(trace, model.CategoryMarker), count(trace, model.CategoryLog)}
	if !slices.Equal(got, []int{2, 2, 0, 4}) {
		t.Error(describe(trace))
	}
}

func TestAnImpossibleTimeIsDamage(t *testing.T) {
	trace := read(t, build(t, launches(3)+"UPDATE rocpd_region_UUID SET start = -start WHERE id = 2"))
	if count(trace, model.CategoryAPI) != 3 || !strings.HasPrefix(damageOf(trace), "bad timestamp") {
		t.Errorf("the damage is %q in:\n%s", damageOf(trace), describe(trace))
	}
}

// killedWriter returns a database and its journal as they are in the middle of a transaction.
func killedWriter(t *testing.T, mode, ending string) (database, journal []byte) {
	t.Helper()
	name := save(t, t.TempDir(), "results.db", build(t, launches(100)))
	conn := must(sqlite3.Open(name))
	check(t, conn.Exec(`PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=`+mode+`; PRAGMA cache_size=1; BEGIN;
		INSERT INTO rocpd_string_UUID (string) SELECT hex(zeroblob(500)) FROM rocpd_region_UUID`))
	database, journal = must(os.ReadFile(name)), must(os.ReadFile(name+ending))
	check(t, conn.Close())
	return database, journal
}

func TestALeftoverJournalIsReportedOnceAndLeftAlone(t *testing.T) {
	for mode, ending := range map[string]string{"DELETE": "-journal", "WAL": "-wal"} {
		database, journal := killedWriter(t, mode, ending)
		files := map[string][]byte{"results.db": database, "results.db" + ending: journal}
		folder := t.TempDir()
		for name, contents := range files {
			save(t, folder, name, contents)
		}
		for _, path := range []string{
			filepath.Join(folder, "results.db"),
			folder,
			save(t, t.TempDir(), "run.tar", tarOf(t, files, "results.db"+ending, "results.db")),
		} {
			trace := readPath(t, path)
			checkLaunches(t, trace)
			if count(trace, model.CategoryKernel) != 100 || strings.Count(damageOf(trace), "leftover journal: the journal results.db"+ending) != 1 {
				t.Errorf("%s has %d kernels, and this damage:\n%s", path, count(trace, model.CategoryKernel), damageOf(trace))
			}
		}
		for _, entry := range must(os.ReadDir(folder)) {
			if !bytes.Equal(must(os.ReadFile(filepath.Join(folder, entry.Name()))), files[entry.Name()]) {
				t.Errorf("%s was written to", entry.Name())
			}
			delete(files, entry.Name())
		}
		if len(files) > 0 {
			t.Errorf("%d files were removed", len(files))
		}
	}
}

func TestRowsPastTheLastCommitAreReadAndReported(t *testing.T) {
	file := build(t, launches(300))
	const pageCountAt, pagesOfEmptyTables = 28, 24
	binary.BigEndian.PutUint32(file[pageCountAt:], pagesOfEmptyTables) // a commit writes the header last
	trace := read(t, file)
	if count(trace, model.CategoryKernel) != 300 || !strings.Contains(damageOf(trace), "still being written") {
		t.Errorf("%d kernels, and this damage:\n%s", count(trace, model.CategoryKernel), damageOf(trace))
	}
}

func TestACorruptDefinitionCostsOnlyItsTable(t *testing.T) {
	trace := read(t, bytes.ReplaceAll(build(t, launches(3)), []byte("rocpd_region_UUID ("), []byte("rocpd_region_UUID ?")))
	if count(trace, model.CategoryKernel) != 3 || !strings.Contains(damageOf(trace), "rocpd_region_UUID cannot be read") {
		t.Errorf("%d kernels, and this damage:\n%s", count(trace, model.CategoryKernel), damageOf(trace))
	}
}
