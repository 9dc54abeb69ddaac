//go:build unix

package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// How stale the manual lets the near cache be on a silent network, and a second for a busy machine.
const nearStaleness = 5 * time.Second

// Where each kind of write must be found, with the query that lists the ids there. $1 is every id that was tried.
var stores = []struct {
	name, list string
	holds      []string
}{
	{"jobs", "select payload ->> 'id' from justpg.jobs", []string{wroteOrder, wroteJob}},
	{"the stream", "select payload ->> 'id' from justpg.stream_read('log', count => 100000)", []string{wroteOrder, wroteEntry}},
	{"sessions", `select data ->> 'id' from justpg.session_find('{"load": true}')`, []string{wroteOrder, wroteSession}},
	{"durable keys", "select id from unnest($1::text[]) id where id ~ '^(order|key)' and justpg.key_get(id) = id", []string{wroteOrder, wroteKey}},
	{"the list", "select justpg.list_range('list')", []string{wroteElement}},
	{"the cache", "select key from justpg.cache_get_many(array(select id from unnest($1::text[]) id where id ~ '^order')) where value = ''", nil},
}

// check stops the test if anything in the whole run so far broke a guarantee. The load goes on meanwhile.
func (c *cluster) check() {
	c.checkStores()
	c.checkJobs()
	c.checkFollowers()
	c.checkSubscribers()
	c.checkRateLimits()
	c.checkLocks()
	c.checkCache()
	if c.Failed() {
		c.FailNow()
	}
}

func counted(ids []string) map[string]int {
	counts := map[string]int{}
	for _, id := range ids {
		counts[id]++
	}
	return counts
}

func ids(events []event) []string { return slices.Collect(maps.Keys(groupBy(events, byID))) }

// checkStores reads the orders before and after the stores, so that it can judge those whose outcome nobody heard.
func (c *cluster) checkStores() {
	acknowledged := c.ledger.of(wroteOrder, wroteJob, wroteEntry, wroteSession, wroteKey, wroteElement)
	ordersBefore := column[string](c, "select id from orders")
	for _, id := range ordersBefore {
		acknowledged = append(acknowledged, event{Kind: wroteOrder, ID: id})
	}
	seen := map[string][]string{"a program": ids(c.ledger.of(started, followed, consumed, heard))}
	for _, store := range stores {
		var args []any
		if strings.Contains(store.list, "$1") {
			args = append(args, slices.Collect(maps.Keys(counted(append(ids(c.ledger.of(tried)), ordersBefore...)))))
		}
		seen[store.name] = column[string](c, store.list, args...)
		found := counted(seen[store.name])
		for _, e := range acknowledged {
			if slices.Contains(store.holds, e.Kind) && found[e.ID] == 0 {
				c.Errorf("lost: %s is not in %s", e.ID, store.name)
			}
		}
		for id, times := range found {
			if times > 1 {
				c.Errorf("repeated: %s is in %s %d times", id, store.name, times)
			}
		}
	}

	orders := counted(column[string](c, "select id from orders"))
	seen["the ledger"] = ids(slices.DeleteFunc(acknowledged, func(e event) bool { return e.Kind != wroteOrder }))
	for where, ids := range seen {
		for _, id := range ids {
			if strings.HasPrefix(id, wroteOrder) && orders[id] == 0 {
				c.Errorf("no such order: %s was seen in %s", id, where)
			}
		}
	}
}

func (c *cluster) checkJobs() {
	for _, completions := range groupBy(c.ledger.of(completed), byID) {
		if len(completions) > 1 {
			c.Errorf("completed twice: %v", completions)
		}
	}
	for _, id := range column[string](c, `
		select id from (select id, 1 as n from effects
		                union all select payload ->> 'id', -1 from justpg.jobs where queue = $1 and state = 'completed') both_sides
		group by id having sum(n) <> 0`, sharedQueue) {
		c.Errorf("not exactly once: the effects of job %s do not match its completion", id)
	}
	for _, e := range c.ledger.of(started) {
		if e.N > concurrency {
			c.Errorf("over the limit: %d jobs ran beside %s", e.N, e.ID)
		}
	}
}

// checkFollowers wants what each program has followed, over all its lives, to be the start of the stream.
func (c *cluster) checkFollowers() {
	followers := groupBy(c.ledger.of(followed), func(e event) string { return e.Program })
	stream := column[string](c, "select seq || ' ' || (payload ->> 'id') from justpg.stream_read('log', count => 100000)")
	for name, entries := range followers {
		for i, e := range entries {
			if got := fmt.Sprint(e.N, " ", e.ID); i >= len(stream) || got != stream[i] {
				c.Errorf("out of step: %s followed %s, where the stream has %v", name, got, stream[min(i, len(stream)):min(i+1, len(stream))])
				break
			}
		}
	}
}

// checkSubscribers wants each publisher's acknowledged messages once and in order, or a gap in their place.
func (c *cluster) checkSubscribers() {
	publishers := groupBy(c.ledger.of(wroteMessage, wroteOrder), func(e event) string { return fmt.Sprint(e.Kind, e.Life) })
	type place struct {
		publisher string
		index     int
	}
	places := map[string]place{}
	for publisher, messages := range publishers {
		for i, e := range messages {
			places[e.ID] = place{publisher, i}
		}
	}

	for life, events := range groupBy(c.ledger.of(subscribed, heard, gap), byLife) {
		next, excused, times := map[string]int{}, map[string]bool{}, map[string]int{}
		for _, e := range events[1:] {
			if e.Kind == gap {
				for publisher := range publishers {
					excused[publisher] = true
				}
				continue
			}
			if times[e.ID]++; times[e.ID] > 1 {
				c.Errorf("heard twice: %s by life %d", e.ID, life)
			}
			at, acknowledged := places[e.ID]
			if !acknowledged {
				continue
			}
			if at.index < next[at.publisher] {
				c.Errorf("out of order: life %d heard %s late", life, e.ID)
			} else if at.index > next[at.publisher] && !excused[at.publisher] {
				if missed := publishers[at.publisher][at.index-1]; missed.Began.After(events[0].Ended) {
					c.Errorf("silent gap: life %d never heard %s", life, missed.ID)
				}
			}
			next[at.publisher], excused[at.publisher] = at.index+1, false
		}
	}
}

// checkRateLimits gives a key one more allowance for each crash while it was in use.
func (c *cluster) checkRateLimits() {
	for key, hits := range groupBy(c.ledger.of(allowed), byID) {
		allowance := rateLimit
		for _, crash := range c.ledger.of(crashed) {
			if slices.ContainsFunc(hits, func(e event) bool { return e.Began.Before(crash.Ended) }) &&
				slices.ContainsFunc(hits, func(e event) bool { return e.Ended.After(crash.Began) }) {
				allowance += rateLimit
			}
		}
		if len(hits) > allowance {
			c.Errorf("over the limit: %d hits on %s passed, of %d", len(hits), key, allowance)
		}
	}
}

// highestBefore returns a function that gives the highest N of the events that had ended by a time.
func highestBefore(events []event) func(time.Time) int64 {
	events = slices.SortedFunc(slices.Values(events), func(a, b event) int { return a.Ended.Compare(b.Ended) })
	highest := make([]int64, len(events)+1)
	for i, e := range events {
		highest[i+1] = max(highest[i], e.N)
	}
	return func(moment time.Time) int64 {
		i, _ := slices.BinarySearchFunc(events, moment, func(e event, moment time.Time) int { return e.Ended.Compare(moment) })
		return highest[i]
	}
}

func (c *cluster) checkLocks() {
	leases, taken := c.ledger.of(locked), map[int64]bool{}
	highest := highestBefore(leases)
	for _, e := range leases {
		if taken[e.N] || e.N <= highest(e.Began) {
			c.Errorf("tokens do not rise: %d came after %d, or twice", e.N, highest(e.Began))
		}
		taken[e.N] = true
	}
	if tokens := column[int64](c, "select token from fenced order by turn"); !slices.IsSorted(tokens) {
		c.Error("fence passed: a holder wrote after its successor")
	}
}

func (c *cluster) checkCache() {
	reads, updates := groupBy(c.ledger.of(fetched, nearHit), byID), groupBy(c.ledger.of(updated), byID)
	for _, item := range items {
		committed := highestBefore(updates[item])
		newest := column[int64](c, "select version from items where id = $1", item)[0]
		for _, e := range reads[item] {
			asOf := e.Began
			if e.Kind == nearHit {
				asOf = asOf.Add(-nearStaleness)
			}
			if e.N < committed(asOf) || e.N > newest {
				c.Errorf("the cache lied: %s got version %d of %s (%s), after %d had committed", e.Program, e.N, item, e.Kind, committed(asOf))
			}
		}
	}
}
