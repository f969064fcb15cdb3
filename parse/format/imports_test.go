package format_test

import (
	"slices"
	"strings"
	"testing"
)

const formatsFolder = "parse/internal/formats/"

// forFormats is all of this module that a built-in format may import. Beside the
// public contract, these are only tools that a format from outside could write for itself.
var forFormats = []string{
	"parse/format", "model",
	"parse/internal/lex", "internal/chunked", "internal/intern",
	formatsFolder + "rocm", formatsFolder + "symbol", formatsFolder + "counter",
}

func TestFormatsAndStagesStayApart(t *testing.T) {
	list := goCommand(t, "..", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...", "./format")
	if !strings.Contains(list, formatsFolder) {
		t.Fatalf("no format is among these packages:\n%s", list)
	}
	for line := range strings.Lines(list) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module+"/")
		isFormat := strings.HasPrefix(importer, formatsFolder)
		for _, path := range paths[1:] {
			imported, ours := strings.CutPrefix(path, module+"/")
			switch {
			case !ours:
			case isFormat && strings.HasPrefix(imported, importer+"/"): // a part of itself
			case isFormat && !slices.Contains(forFormats, imported):
				t.Errorf("the format %s imports %s, which is no part of the contract", importer, imported)
			case !isFormat && strings.HasPrefix(imported, formatsFolder):
				t.Errorf("%s serves all formats, but imports %s", importer, imported)
			}
		}
	}
}
