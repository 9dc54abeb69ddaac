package driver

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// rushingLane has just sent a rush of statements for 50 callers. Its core is closed, so a call ends as it leaves the queue.
func rushingLane(remote bool) *lane[none] {
	c := &core{options: applyOptions(nil)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.cancel()
	l := newLane(c, &operation[none]{one: "one", many: "many", remote: remote}, "test")
	for range rushStatements + 1 {
		l.rush.noteStatement()
	}
	l.callers = 50
	return l
}

func TestRushWaitsBrieflyAndOnlyForAQuorum(t *testing.T) {
	for name, test := range map[string]struct {
		remote  bool
		pause   time.Duration
		callers int
		waits   bool
	}{
		"a straggler":       {remote: true, callers: 1, waits: true},
		"a quorum":          {remote: true, callers: maxQuorum},
		"after the rush":    {remote: true, callers: 1, pause: 2 * rushGap},
		"a caller in-house": {callers: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := rushingLane(test.remote)
			time.Sleep(test.pause)
			start, ended := time.Now(), make(chan error)
			for range test.callers {
				go func() {
					_, err := l.call(context.Background(), nil, 0)
					ended <- err
				}()
			}
			for range test.callers {
				if err := <-ended; !errors.Is(err, ErrClosed) {
					t.Errorf("%s: %v", name, err)
				}
			}
			if waited := time.Since(start); waited > 0 != test.waits || waited > rushGap {
				t.Errorf("%s waited %v", name, waited)
			}
		})
	}
}
