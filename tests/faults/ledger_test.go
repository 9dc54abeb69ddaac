//go:build unix

package faults

import (
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"
)

// An event is one line of the ledger. Programs write theirs to a pipe, unbuffered, so kill -9 loses none.
type event struct {
	// Program is a name that the program's replacement takes over; Life tells the two apart.
	Program string
	Life    int
	Kind    string
	ID      string
	N       int64
	// Began is before the call was made, and Ended after it returned.
	Began, Ended time.Time
}

// Writes, each with a new ID. The ledger has a "tried" before each, and an event of its kind if it was acknowledged.
const (
	tried        = "tried"
	wroteOrder   = "order" // One transaction with a row, a job, an entry, a session, a key and a message.
	wroteJob     = "job"
	wroteEntry   = "entry"
	wroteSession = "session"
	wroteKey     = "key"
	wroteElement = "element"
	wroteMessage = "message"
)

// What programs saw.
const (
	rolledBack = "rolled back"
	started    = "started"   // a job, while N were running on its queue
	completed  = "completed" // a job
	followed   = "followed"  // the stream entry at N
	consumed   = "consumed"  // a stream entry
	subscribed = "subscribed"
	heard      = "heard"
	gap        = "gap"
	allowed    = "allowed" // a hit on a rate limit
	denied     = "denied"
	locked     = "locked"  // with token N
	updated    = "updated" // an item, to version N
	fetched    = "fetched" // version N of an item
	nearHit    = "near"    // the same, for a key that the near cache holds
	starved    = "starved" // of connections, on request
	crashed    = "crashed" // the server; the test writes this one
)

type ledger struct {
	mu     sync.Mutex
	events []event
}

func (l *ledger) add(e event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, e)
}

func (l *ledger) readFrom(pipe io.Reader) {
	for lines := json.NewDecoder(pipe); ; {
		var e event
		if lines.Decode(&e) != nil {
			return
		}
		l.add(e)
	}
}

// of returns the events of some kinds, each life's in the order that it wrote them.
func (l *ledger) of(kinds ...string) (events []event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.events {
		if slices.Contains(kinds, e.Kind) {
			events = append(events, e)
		}
	}
	return events
}

func (l *ledger) totals() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	totals := map[string]int{}
	for _, e := range l.events {
		totals[e.Kind]++
	}
	return totals
}

func groupBy[K comparable](events []event, key func(event) K) map[K][]event {
	groups := map[K][]event{}
	for _, e := range events {
		groups[key(e)] = append(groups[key(e)], e)
	}
	return groups
}

func byID(e event) string { return e.ID }
func byLife(e event) int  { return e.Life }
