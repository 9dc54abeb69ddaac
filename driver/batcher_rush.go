package driver

import "time"

const (
	// A rush is rushStatements or more in a row, each within rushGap of the one before.
	rushStatements = 8
	rushGap        = time.Millisecond

	// A smaller batch is not worth waiting for, and a larger one gains little more.
	minQuorum, maxQuorum = 16, 24
	// Up to this many, callers do best as two groups in turn: one with the server, one on its way back.
	rushOverflow = 3 * maxQuorum
)

// A rush is a time when it is worth waiting for callers. Remote ones come back one by one, so a lane
// that left as soon as it could would send them in many small statements.
type rush struct {
	statements int
	latest     time.Time
	// timer sends the queue if no further call does. It is left to run out, which is cheaper than stopping it.
	timer *time.Timer
}

func (r *rush) noteStatement() {
	now := time.Now()
	if r.statements++; now.Sub(r.latest) >= rushGap {
		r.statements = 0
	}
	r.latest = now
}

// quorum is how many calls the next statement waits for. The caller holds mu.
func (l *lane[Out]) quorum() int {
	expected := min(l.callers*3/4, maxQuorum)
	if !l.op.remote || expected < minQuorum || l.rush.statements < rushStatements || time.Since(l.rush.latest) >= rushGap {
		return 1
	}
	return expected
}

// limitWait sees to it that a queue which lacks its quorum leaves when the rush ends. The caller holds mu.
func (l *lane[Out]) limitWait() {
	if l.flights > 0 || len(l.queue) == 0 || l.rush.timer != nil {
		return
	}
	l.rush.timer = time.AfterFunc(rushGap-time.Since(l.rush.latest), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.rush.timer = nil
		l.launchIfDue()
	})
}
