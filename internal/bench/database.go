package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// database times the command on a rocpd database of a million kernels with their calls,
// with the calls' six million arguments and then without. Run it in the repository's root.
func database(s *settings) error {
	dir, err := os.MkdirTemp("", "tracemend-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is the system's temporary folder
	command, input := filepath.Join(dir, "tracemend"), filepath.Join(dir, "results.db")
	_, _, errBuild := run("go", "build", "-o", command, "github.com/tracemend/tracemend/cmd/tracemend")
	tables, errTables := os.ReadFile("parse/rocpd/testdata/rocpd.sql")
	rows, errRows := os.ReadFile("parse/rocpd/testdata/launches.sql")
	err = errors.Join(errBuild, errTables, errRows)
	if err != nil {
		return err
	}
	// Each row repeats the guid, which is a third of a real file.
	launches := strings.ReplaceAll(string(tables)+string(rows), "GUID", "000063f0-adba-7dba-82a6-8ecd3f7d9822")
	fmt.Println("| A million kernels with their calls | Command, s | Peak MB |\n|---|---|---|")
	for _, step := range []struct{ name, sql string }{
		{"six arguments each", launches},
		{"no arguments", "DELETE FROM rocpd_arg_UUID"},
	} {
		err = execute(input, step.sql)
		if err != nil {
			return err
		}
		var times []float64
		var peak float64
		for range max(s.runs, 1) {
			took, memory, err := timed(command, "convert "+input+" -o "+filepath.Join(dir, "out.pftrace"))
			if err != nil {
				return err
			}
			times, peak = append(times, took), max(peak, memory)
		}
		slices.Sort(times)
		fmt.Printf("| %s | %.2f | %.0f |\n", step.name, times[len(times)/2], peak/1e6)
	}
	return nil
}

func execute(database, sql string) error {
	conn, err := sqlite3.Open(database)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec("PRAGMA journal_mode=OFF;"+sql), conn.Close())
}
