package job

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The settings that tell more.
const (
	rerunWatchdog = "TORCH_NCCL_DESYNC_DEBUG=1 NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL,DESTROY NCCL_DEBUG_FILE=nccl.%h.%p"
	rerunCalls    = "NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL,DESTROY NCCL_DEBUG_FILE=nccl.%h.%p"
	rerunChecked  = "TORCH_DISTRIBUTED_DEBUG=DETAIL TORCH_CPP_LOG_LEVEL=INFO"
	rerunStacks   = "PYTHONFAULTHANDLER=1 TORCH_SHOW_CPP_STACKTRACES=1"
	rerunProfiler = "a profiler on each rank, such as torch.profiler"
)

var operations = strings.NewReplacer(
	"_base", "", "allreduce", "all-reduce", "allgather", "all-gather", "alltoall", "all-to-all",
	"reducescatter", "reduce-scatter", "_", "-",
)

// operationOf returns one word for the spellings of NCCL and PyTorch, such as AllGather and _ALLGATHER_BASE.
func operationOf(name string) string {
	if name == "" {
		return "collective"
	}
	return strings.Trim(operations.Replace(strings.ToLower(name)), "-")
}

// isPointToPoint reports whether an operation is, or may be, between some ranks only. Those are counted apart.
func isPointToPoint(name string) bool {
	return slices.Contains([]string{"Send", "Recv", "SEND", "RECV", "COALESCED"}, name) || strings.HasSuffix(name, "Signal")
}

// hasOneSize knows the calls of NCCL, whose counts are per rank, and those works of PyTorch whose sizes must be equal.
func hasOneSize(name string) bool {
	return slices.Contains([]string{"AllReduce", "AllGather", "ReduceScatter", "Broadcast", "Reduce", "ALLREDUCE", "BROADCAST"}, name)
}

// title returns words such as "all-reduce 3".
func (c *Call) title() string {
	if c.Sequence == Unknown {
		return operationOf(c.Operation)
	}
	return operationOf(c.Operation) + " " + strconv.FormatInt(c.Sequence, 10)
}

// against describes a call by what tells it from another.
func (s Signature) against(other Signature) string {
	text := operationOf(s.Operation)
	switch {
	case s.Operation != other.Operation:
	case s.Shape != other.Shape || s.Shape != "" && s.DataType != other.DataType:
		text += " of " + strings.TrimSpace(s.Shape+" "+s.DataType)
	case s.Count != other.Count || s.DataType != other.DataType:
		text += fmt.Sprintf(" of %d %s", s.Count, elements(s.DataType))
	case s.Root != other.Root:
		text += fmt.Sprintf(" with root %d", s.Root)
	case s.Reduction != other.Reduction:
		text += " by " + s.Reduction
	}
	return text
}

func elements(dataType string) string {
	if dataType == "" {
		return "elements"
	}
	return dataType
}

// maxNamed is how many ranks or runs of ranks a sentence lists.
const maxNamed = 6

// namesOf returns words such as "rank 5", "ranks 0, 2 and 4-7" or "node1, pid 4711".
func namesOf(parties []*party) string {
	ranks := ranksOf(parties)
	if len(ranks) == len(parties) {
		return rankNames(ranks)
	}
	if len(parties) > 2 {
		return count(len(parties), "rank")
	}
	names := make([]string, len(parties))
	for i, p := range parties {
		names[i] = p.name
	}
	return inWords(names)
}

func rankNames(ranks []int) string {
	if len(ranks) == 1 {
		return "rank " + strconv.Itoa(ranks[0])
	}
	var runs []string
	for i := 0; i < len(ranks); i++ {
		if len(runs) == maxNamed {
			runs = append(runs, strconv.Itoa(len(ranks)-i)+" more")
			break
		}
		last := i
		for last+1 < len(ranks) && ranks[last+1] == ranks[last]+1 {
			last++
		}
		run := strconv.Itoa(ranks[i])
		if last > i+1 {
			run, i = run+"-"+strconv.Itoa(ranks[last]), last
		}
		runs = append(runs, run)
	}
	return "ranks " + inWords(runs)
}

func inWords(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func count(n int, noun string) string {
	return strconv.Itoa(n) + " " + forNumber(n, noun, noun+"s")
}

func forNumber(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// quote shortens a message to fit in a sentence.
func quote(text string) string {
	const room = 200 // characters
	if runes := []rune(text); len(runes) > room {
		return string(runes[:room]) + "..."
	}
	return text
}

// sentence joins the clauses that are not empty.
func sentence(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(c string) bool { return c == "" }), "; ")
}
