package rocpd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"github.com/tracemend/tracemend/model"
)

// A database is one connection to a file. It reads tables one at a time and never joins
// them, so that a row is not lost with a row of another table that it refers to.
type database struct {
	conn   *sqlite3.Conn
	name   string // under which SQLite finds the pages
	pages  *pages
	losses []loss
}

// A loss is damage that is reported once the events have been passed on.
type loss struct {
	kind model.DamageKind
	text string
}

// maxValue bounds one value, well below the 256 MiB that a connection has. The longest real ones are kernels' names.
const maxValue = 32 << 20

func open(ctx context.Context, pages *pages) (*database, error) {
	db := &database{pages: pages}
	db.name = fmt.Sprintf("tracemend-%p", db)
	readervfs.Create(db.name, pages)
	// With writable_schema, SQLite makes do with as much of the schema as it can read.
	conn, err := sqlite3.OpenFlags("file:"+db.name+"?vfs=reader&_pragma=writable_schema(ON)", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		readervfs.Delete(db.name)
		return nil, err
	}
	db.conn = conn
	conn.SetInterrupt(ctx)
	conn.Limit(sqlite3.LIMIT_LENGTH, maxValue)
	return db, nil
}

func (db *database) close() {
	_ = db.conn.Close() // it was only read
	readervfs.Delete(db.name)
}

// tables returns the names of the tables, in the order they were made. Views are never run.
func (db *database) tables() (names []string, err error) {
	var kind, name string
	err = db.scanColumns("sqlite_master", columns{text("type", &kind), text("name", &name)}, nil, func(int64) error {
		if kind == "table" {
			names = append(names, keep(name))
		}
		return nil
	})
	for _, name := range names {
		if strings.HasPrefix(name, "rocpd_") && !db.has(name) { // its definition is corrupt
			db.lose(name)
		}
	}
	return names, err
}

// has reports whether SQLite knows a table. A view is none.
func (db *database) has(table string) bool {
	_, _, _, _, _, err := db.conn.TableColumnMetadata("main", table, "")
	return !errors.Is(err, sqlite3.ERROR)
}

// scan sets the columns' variables from each row of a table in turn, and calls visit with the row's
// number. A table that the schema lacks has no rows. Rows that cannot be read are noted as a loss.
func (db *database) scan(table string, wanted columns, visit func(row int64) error) error {
	return db.scanWithGaps(table, wanted, nil, visit)
}

// scanWithGaps is scan for a table in which several rows make one thing. It calls gap wherever rows are missing.
func (db *database) scanWithGaps(table string, wanted columns, gap func(), visit func(row int64) error) error {
	names, err := db.columnNames(table)
	if err != nil || len(names) == 0 {
		return err
	}
	var present columns
	for _, c := range wanted {
		switch {
		case slices.Contains(names, strings.ToLower(c.name)):
			present = append(present, c)
		case !c.isOptional:
			return fmt.Errorf("its schema is unknown: the table %q has no column %q", table, c.name)
		}
	}
	return db.scanColumns(table, present, gap, visit)
}

func (db *database) scanColumns(table string, present columns, gap func(), visit func(row int64) error) error {
	rows, err := newCursor(db.conn, table, present)
	if err != nil {
		return db.explain(table, err)
	}
	defer rows.close()
	return readAhead(rows, present, func(b *batch) error {
		err := b.play(present, visit)
		if err != nil || b.err == nil {
			return err
		}
		if gap != nil {
			gap()
		}
		return db.explain(table, b.err)
	})
}

// columnNames returns the names of a table's columns in lower case. It returns none for a view, or a table that is not there.
func (db *database) columnNames(table string) (names []string, err error) {
	if !db.has(table) {
		return nil, nil
	}
	statement, _, err := db.conn.Prepare("SELECT * FROM " + sqlite3.QuoteIdentifier(table))
	if err != nil {
		return nil, db.explain(table, err)
	}
	for i := range statement.ColumnCount() {
		names = append(names, strings.ToLower(statement.ColumnName(i)))
	}
	return names, statement.Close()
}

// explain notes an error as a loss if the file's contents caused it, and returns any other.
func (db *database) explain(table string, err error) error {
	if !isCorruption(err) {
		return fmt.Errorf("the table %q: %w", table, err)
	}
	db.lose(table)
	return nil
}

func (db *database) lose(table string) {
	lost := loss{model.DamageHole, "rows of the table " + table + " cannot be read"}
	if !slices.Contains(db.losses, lost) {
		db.losses = append(db.losses, lost)
	}
}

func isCorruption(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.TOOBIG)
}
