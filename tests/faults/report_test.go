//go:build unix

package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A report gathers the figures that docs/fault-suite.md gives.
type report struct {
	mu      sync.Mutex
	resumed map[string][]time.Duration
	events  map[string]int
}

func newReport() *report {
	return &report{resumed: map[string][]time.Duration{}, events: map[string]int{}}
}

func (r *report) addFault(kind string, took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resumed[kind] = append(r.resumed[kind], took)
}

func (r *report) addEvents(h history) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range h.events {
		r.events[e.Kind]++
	}
}

func (r *report) String() string {
	var table strings.Builder
	table.WriteString("| Fault | Count | Median seconds to resume | Longest |\n|---|---|---|---|\n")
	total, n := 0, r.events
	for _, kind := range slices.Sorted(maps.Keys(r.resumed)) {
		times := slices.Sorted(slices.Values(r.resumed[kind]))
		total += len(times)
		fmt.Fprintf(&table, "| %s | %d | %.1f | %.1f |\n", kind, len(times), times[len(times)/2].Seconds(), slices.Max(times).Seconds())
	}
	return fmt.Sprintf("%d faults, with %d acknowledged writes, %d rollbacks, %d jobs completed in their transaction, %d lock tokens and %d cached reads\n\n%s",
		total, n[wroteOrder]+n[wroteJob]+n[wroteEntry]+n[wroteSession]+n[wroteKey]+n[wroteElement]+n[wroteMessage],
		n[rolledBack], n[completed], n[locked], n[fetched]+n[nearHit], &table)
}
