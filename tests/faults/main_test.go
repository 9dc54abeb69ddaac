//go:build unix

// Package faults runs a mixed load from several processes, breaks things under it, and checks the
// database against a ledger of what was acknowledged.
package faults

import (
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/justpg/justpg/internal/testdb"
)

var (
	count = flag.Int("faults", 0, "how many faults to inject; by default one of each kind")
	seed  = flag.Uint64("seed", 1, "picks the order of faults, their victims and lengths, and the load's choices")
	kinds = flag.String("kinds", "", "inject only the kinds of fault that match this regular expression")
)

func TestMain(m *testing.M) {
	if config := os.Getenv(programVariable); config != "" {
		runProgram(config)
	}
	testdb.Main(m)
}

func TestFaults(t *testing.T) {
	chosen := testdb.Must(regexp.Compile(*kinds))(t)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(faults)), func(name string) bool { return !chosen.MatchString(name) })
	if len(names) == 0 {
		t.Fatalf("no kind of fault matches %q", *kinds)
	}
	if *count == 0 {
		*count = len(names)
	}

	c := newCluster(t, rand.New(rand.NewPCG(*seed, 0)))
	c.awaitResumption(time.Now())
	for i := range *count {
		if i%len(names) == 0 {
			c.random.Shuffle(len(names), func(a, b int) { names[a], names[b] = names[b], names[a] })
		}
		name := names[i%len(names)]
		c.pause(0, 150*time.Millisecond)
		t.Logf("fault %d: %s", i+1, name)
		faults[name](c)
		healed := time.Now()
		c.check()
		t.Logf("resumed after %s in %d ms", name, c.awaitResumption(healed).Milliseconds())
		c.primaryProxy().DropStalled()
	}
	c.check()
	t.Logf("seed %d, %d faults: %v", *seed, *count, c.ledger.totals())
}
