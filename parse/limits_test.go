package parse_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse"
)

func TestLimitErrorNamesItsField(t *testing.T) {
	log := []byte(":3:hip_api.cpp :100 : 5000000001 us: [pid:7 tid:0x7f00] hipInit: Returned hipSuccess : \n" +
		":3:hip_api.cpp :100 : 5000000002 us: [pid:7 tid:0x7f00] hipFree: Returned hipSuccess : \n")
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.WriteHeader(&tar.Header{Name: "a"}), w.WriteHeader(&tar.Header{Name: "b"}), w.Close()); err != nil {
		t.Fatal(err)
	}
	for field, c := range map[string]struct {
		input  []byte
		limits parse.Limits
	}{
		"Events":  {log, parse.Limits{Events: 1}},
		"Size":    {gzipped(t, log), parse.Limits{Size: 1}},
		"Nesting": {gzipped(t, gzipped(t, log)), parse.Limits{Nesting: 1}},
		"Members": {archive.Bytes(), parse.Limits{Members: 1}},
	} {
		_, err := parse.Read(t.Context(), bytes.NewReader(c.input), parse.WithLimits(c.limits))
		limit, ok := errors.AsType[*parse.LimitError](err)
		if !ok || limit.Field != field || limit.Limit != 1 {
			t.Fatalf("%s: got %v", field, err)
		}
		if text := err.Error(); !strings.Contains(text, "Limits."+field) || strings.Contains(text, "--") {
			t.Errorf("%s: the message is %q", field, text)
		}
	}
}
