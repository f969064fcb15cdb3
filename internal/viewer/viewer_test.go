package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

const origin = "https://perfetto.example"

func listen(t *testing.T, address string) *Server {
	t.Helper()
	ui, err := ParseUI(address)
	if err != nil {
		t.Fatal(err)
	}
	s, err := Listen(t.Context(), ui, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// serve returns the channel that gets the outcome of Serve.
func serve(ctx context.Context, s *Server, trace []byte) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, bytes.NewReader(trace), int64(len(trace))) }()
	return ended
}

// A request is sent to the server under test, whatever its Host header says.
type request struct{ method, path, origin, host string }

type answer struct {
	status int
	header http.Header
	body   string
	err    error // in reading the body
}

func (r request) send(t *testing.T, s *Server) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), r.method, "http://"+s.listener.Addr().String()+r.path, http.NoBody)
	if err != nil {
		t.Fatal(err)
	}
	if req.Host = r.host; r.origin != "" {
		req.Header.Set("Origin", r.origin)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body), err}
}

func TestServesOnlyTheTraceOnlyToTheUI(t *testing.T) {
	s, trace := listen(t, origin+"/ui/"), strings.Repeat("spans", 100_000)
	ended := serve(t.Context(), s, []byte(trace))
	for r, want := range map[request]int{
		{http.MethodGet, "/", origin, ""}:                                      http.StatusNotFound,
		{http.MethodGet, "/trace", origin, ""}:                                 http.StatusNotFound,
		{http.MethodGet, s.path + "/", origin, ""}:                             http.StatusNotFound,
		{http.MethodPost, "/status", origin, ""}:                               http.StatusNotFound,
		{http.MethodPost, s.path, origin, ""}:                                  http.StatusNotFound,
		{http.MethodHead, s.path, origin, ""}:                                  http.StatusNotFound,
		{http.MethodGet, s.path, "", ""}:                                       http.StatusForbidden,
		{http.MethodGet, s.path, "null", ""}:                                   http.StatusForbidden,
		{http.MethodGet, s.path, "http://perfetto.example", ""}:                http.StatusForbidden,
		{http.MethodGet, s.path, origin + ".other.example", ""}:                http.StatusForbidden,
		{http.MethodOptions, s.path, "https://other.example", ""}:              http.StatusForbidden,
		{http.MethodGet, s.path, origin, fmt.Sprint("other.example:", s.Port)}: http.StatusForbidden,
	} {
		got := r.send(t, s)
		if got.status != want || got.header.Get("Access-Control-Allow-Origin") != "" || strings.Contains(got.body, "spans") {
			t.Errorf("%v: got %d %v with %d bytes, want a bare %d", r, got.status, got.header, len(got.body), want)
		}
	}
	got := request{http.MethodOptions, s.path, origin, fmt.Sprint("localhost:", s.Port)}.send(t, s)
	if got.status != http.StatusNoContent || got.header.Get("Access-Control-Allow-Private-Network") != "true" {
		t.Errorf("the preflight got %d %v", got.status, got.header)
	}
	got = request{http.MethodGet, s.path, origin, ""}.send(t, s)
	if got.body != trace || got.header.Get("Access-Control-Allow-Origin") != origin || got.header.Get("Cache-Control") != "no-store" {
		t.Fatalf("the UI got %d %v with %d bytes: %v", got.status, got.header, len(got.body), got.err)
	}
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if _, err := s.listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Error("the port is still held after delivery: ", err)
	}
}

func TestAddress(t *testing.T) {
	s := listen(t, origin)
	if ip := s.listener.Addr().(*net.TCPAddr).IP; !ip.IsLoopback() {
		t.Error("listens on ", ip)
	}
	if want := fmt.Sprintf("%s/#!/?url=http://127.0.0.1:%d%s", origin, s.Port, s.path); s.URL() != want {
		t.Errorf("got %s, want %s", s.URL(), want)
	}
	if other := listen(t, origin); len(s.path) < 26 || s.path == other.path {
		t.Errorf("the paths %s and %s can be guessed", s.path, other.path)
	}
}

func TestBusyPort(t *testing.T) {
	s := listen(t, origin)
	if _, err := Listen(t.Context(), s.ui, s.Port); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("port %d is busy", s.Port)) {
		t.Error("got ", err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := serve(ctx, listen(t, origin), nil)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Error("got ", err)
	}
}

func TestParseUI(t *testing.T) {
	for address, want := range map[string]string{
		"https://Perfetto.Example:443":     "https://perfetto.example/",
		"http://perfetto.example:80/ui/#x": "http://perfetto.example/ui/",
		"http://perfetto.example:8080":     "http://perfetto.example:8080/",
		"perfetto.example":                 "",
		"file:///index.html":               "",
		"https://":                         "",
	} {
		got := ""
		if u, err := ParseUI(address); err == nil {
			got = u.String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestMissingBrowser(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("BROWSER", "browser --new-tab")
	if OpenBrowser(origin) {
		t.Error("a browser that does not exist was opened")
	}
}
