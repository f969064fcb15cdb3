package parse_test

import (
	"errors"
	"net"
	"os"
	"testing"

	"github.com/tracemend/tracemend/parse"
)

// A zip file is read from its end, which a compressed one does not allow.
func TestZipInsideGzipIsRead(t *testing.T) {
	archive := gzipped(t, zipped(t, "app.log", []byte(logOfThreeCalls)))
	inFolder(t, map[string]string{"logs.zip.gz": string(archive)})
	wantTexts(t, "calls", callsAsText(files(t, "logs.zip.gz")), textOfThreeCalls...)
}

// A socket stands for any file that is there but cannot be opened, since not even root can open one.
func TestFileThatCannotBeOpenedIsRefusedWithTheReason(t *testing.T) {
	t.Chdir(t.TempDir())
	socket, err := net.Listen("unix", "app.log")
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	_, err = os.ReadFile("app.log")
	reason := errors.Unwrap(err)
	if _, err := parse.Files(t.Context(), []string{"app.log"}); !errors.Is(err, reason) {
		t.Errorf("got %v, want %v", err, reason)
	}
}

// Processes go by their logs' names only where there are several logs. A header with no rows is none.
func TestTableWithoutRowsIsNoSecondLog(t *testing.T) {
	inFolder(t, map[string]string{
		"app.log":   logOfThreeCalls,
		"empty.csv": `"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"` + "\n",
	})
	if got := processNames(files(t, "app.log", "empty.csv")); got != "pid 700" {
		t.Errorf("processes: %s", got)
	}
}
