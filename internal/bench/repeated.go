package main

import (
	"bytes"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// A realInput is real logs under $TRACEMEND_LOGS whose lines are repeated, as later work of the same processes.
type realInput struct {
	name  string
	files []string // patterns
	// from matches the first line that is repeated. What comes before it, such as a banner, is written once.
	from string
	// rising has a group for each kind of number that rises through a log: stamps, and ids.
	rising string
}

const (
	hipStamp  = `: (\d{9,})d? us:`
	toolStamp = `\b(\d{15,16})\b`
)

var realInputs = []realInput{
	{"real hip", []string{"hip/13_*"}, `hipMalloc \( `, hipStamp},
	{"real roctracer", []string{"roctracer/tool-2023-10_hip_flush*"}, `(?m)^\d{16}:`, toolStamp + `|(?m) :(\d+)$|[a-z)]:(\d+):\d+$`},
	{"real callbacks", []string{"roctracer/callback-2020-07*"}, `<hip`, toolStamp + `|correlation_id\(([1-9]\d*)\)`},
	{"real csv", []string{"rocprof/v3-llm_decode_hip_api*"}, `"HIP_`, toolStamp + `|"(\d{5})"`},
	{"real pi", []string{"sycl/captured_pi_single.log"}, `---> `, ""},
	{"real ur", []string{"sycl/captured_ur_4threads.log"}, `---> urEnqueue`, ""},
	{"real ze_tracer", []string{"sycl/captured_zetracer_4threads.log"}, `zeCommandListAppend`, `[<>]{4} \[(\d+)\]`},
	{"real clintercept", []string{"sycl/captured_clintercept_4threads.log"}, `clEnqueue`, `Time: (\d+)`},
	{"real console", []string{"../samples/jobs/0[27]_*", "../samples/jobs/14_*", "../samples/console/2[5-8]_*"}, "", `opCount (\d+) `},
}

// realJobs has no rows unless $TRACEMEND_LOGS is set.
func realJobs() (all []job) {
	folder := os.Getenv("TRACEMEND_LOGS")
	if folder == "" {
		return nil
	}
	for _, r := range realInputs {
		input := func(s *settings, megabytes float64) []byte {
			return r.repeat(r.read(folder), int(megabytes*1e6), s.seed)
		}
		all = append(all, job{name: r.name, input: input, args: toPerfetto})
	}
	return all
}

func (r realInput) read(folder string) (text []byte) {
	for _, pattern := range r.files {
		names, _ := filepath.Glob(filepath.Join(folder, pattern)) // the patterns are sound
		if len(names) == 0 {
			log.Fatalf("%s has no %s", folder, pattern)
		}
		for _, name := range names {
			file, err := os.ReadFile(name)
			if err != nil {
				log.Fatal(err)
			}
			text = append(append(text, bytes.TrimRight(file, "\n")...), '\n')
		}
	}
	return text
}

// A variable is a number at text[from:to] that differs from round to round.
type variable struct {
	from, to int
	value    int64
	step     int64 // by which it rises in each round; 0 if it is drawn at random
}

// repeat returns text with rounds of its lines, until it has the size.
func (r realInput) repeat(text []byte, size int, seed uint64) []byte {
	start := bytes.LastIndexByte(text[:regexp.MustCompile(r.from).FindIndex(text)[0]], '\n') + 1
	out, round := append(make([]byte, 0, size+len(text)), text...), text[start:]
	variables := slices.Concat(risingNumbers(round, r.rising), freeNumbers(round))
	slices.SortFunc(variables, func(a, b variable) int { return a.from - b.from })
	random := rand.New(rand.NewPCG(seed, 2))
	for n := int64(1); len(out) < size; n++ {
		done := 0
		for _, v := range variables {
			value := v.value + n*v.step
			if v.step == 0 {
				value = 1 + random.Int64N(2*v.value+9)
			}
			out, done = strconv.AppendInt(append(out, round[done:v.from]...), value, 10), v.to
		}
		out = append(out, round[done:]...)
	}
	return out
}

// risingNumbers returns the matches of the groups of a pattern. Each rises by the range of its group.
// Groups after the first are forms of the same id, and share a range.
func risingNumbers(text []byte, pattern string) []variable {
	var kinds [2][]variable
	for _, m := range regexp.MustCompile(pattern).FindAllSubmatchIndex(text, -1) {
		for group := 1; 2*group < len(m); group++ {
			if m[2*group] >= 0 {
				kind := min(group-1, 1)
				kinds[kind] = append(kinds[kind], numberAt(text, m[2*group], m[2*group+1]))
			}
		}
	}
	for _, kind := range kinds {
		if len(kind) == 0 {
			continue
		}
		byValue := func(a, b variable) int { return int(a.value - b.value) }
		step := slices.MaxFunc(kind, byValue).value - slices.MinFunc(kind, byValue).value + 1
		for i := range kind {
			kind[i].step = step
		}
	}
	return slices.Concat(kinds[:]...)
}

// freeNumber matches what may be anything: sizes, and the decimals of a measurement.
var freeNumber = regexp.MustCompile(`(?:[sS]ize(?:Bytes)? ?= ?|val:|[ =]\d+\.)(\d{1,9})[ ,)\n]`)

func freeNumbers(text []byte) (all []variable) {
	for _, m := range freeNumber.FindAllSubmatchIndex(text, -1) {
		all = append(all, numberAt(text, m[2], m[3]))
	}
	return all
}

func numberAt(text []byte, from, to int) variable {
	value, _ := strconv.ParseInt(string(text[from:to]), 10, 64) // the patterns match only digits
	return variable{from: from, to: to, value: value}
}
