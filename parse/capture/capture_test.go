package capture_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tracemend/tracemend/parse/capture"
)

const (
	enter = ":3:hip_memory.cpp           :566 : 5000000 us: [pid:70 tid:0x7f0000001000] \x1b[32m hipFree ( 0x1000 ) \x1b[0m\n"
	exit  = ":3:hip_memory.cpp           :568 : 5000002 us: [pid:70 tid:0x7f0000001000] hipFree: Returned hipSuccess : \n"
	abort = ":0:rocdevice.cpp            :2726: 5000009 us: [pid:70 tid:0x7f0000002000] Callback: Queue 0x7f51a0000000 aborting with error : HSA_STATUS_ERROR_EXCEPTION code: 0x1016\n"
	info  = "n1:70:71 [0] NCCL INFO Using network IB\n"
	warn  = "n1:70:71 [0] misc/socket.cc:49 NCCL WARN Something is odd\n"
	ur    = "   ---> urQueueFinish\n   <--- urQueueFinish(.hQueue = 0x5000) -> UR_RESULT_SUCCESS;\n"
)

// Show a program's output without the runtime's log that is mixed into it.
func ExampleFilter() {
	filter := capture.NewFilter(os.Stdout)
	_, err := io.WriteString(filter, "step 1\n   ---> urQueueFinish\nstep 2\n")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(filter.Held(), "held back")
	// Output:
	// step 1
	// step 2
	// 1 held back
}

func TestOnlyTheProgramsOutputPasses(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"records":              {"a\n" + enter + exit + "\n  b \r\n" + ur, "a\n\n  b \r\n"},
		"a progress bar":       {"\r 10%" + enter + "\r 20%" + exit + "\n", "\r 10%\r 20%\n"},
		"behind a rank's tag":  {"[1,0]<stderr>:" + enter + "[1,0]<stdout>:loss 1\n", "[1,0]<stdout>:loss 1\n"},
		"NCCL":                 {info + warn + info, warn},
		"a fault":              {enter + abort, abort},
		"the rest of a record": {enter + "tid:0x7f0000001000] hipFree: Returned hipSuccess :\n", ""},
		"like a record":        {":3: nothing\n---> pi is 3.14\n", ":3: nothing\n---> pi is 3.14\n"},
		"binary, with no end":  {"\x00\xff\n\x1b\x01", "\x00\xff\n\x1b\x01"},
	} {
		for _, size := range []int{1, 7, 4096} {
			var out strings.Builder
			filter := capture.NewFilter(&out)
			for piece := range slices.Chunk([]byte(c.in), size) {
				_, _ = filter.Write(piece) // a Builder cannot fail
			}
			if err := filter.Close(); err != nil || out.String() != c.want {
				t.Errorf("%s, in pieces of %d: got %q, %v; want %q", name, size, &out, err, c.want)
			}
		}
	}
}

func TestFlushPassesAPromptAndKeepsHalfARecord(t *testing.T) {
	var out strings.Builder
	filter := capture.NewFilter(&out)
	for _, piece := range []string{exit + "Continue? ", enter[:60], enter[60:], "yes\n"} {
		_, _ = io.WriteString(filter, piece) // a Builder cannot fail
		if err := filter.Flush(); err != nil || !strings.HasPrefix(out.String(), "Continue? ") {
			t.Fatalf("after %q: %q, %v", piece, &out, err)
		}
	}
	if out.String() != "Continue? yes\n" {
		t.Errorf("got %q", &out)
	}
}

func TestEnvironmentKeepsWhatIsSet(t *testing.T) {
	env := capture.Environment([]string{"AMD_LOG_LEVEL=0", "SYCL_UR_TRACE_X=1"})
	if slices.Contains(env, "AMD_LOG_LEVEL=4") || !slices.Contains(env, "AMD_LOG_LEVEL=0") || !slices.Contains(env, "SYCL_UR_TRACE=2") {
		t.Errorf("got %q", env)
	}
}

func TestEnvironmentAsksForTheEndsOfCommunicators(t *testing.T) {
	if env := capture.Environment(nil); !slices.Contains(env, "NCCL_DEBUG_SUBSYS=INIT,COLL,DESTROY") {
		t.Errorf("got %q", env)
	}
}
