// Package demo is the tour that "justpg demo" gives.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/justpg/justpg/driver"
)

const callers = 200

type tour struct {
	db  *driver.DB
	out io.Writer
	// run goes into every name, so that the tour meets nothing that a given database holds.
	run        string
	statements statementCount
}

// Run installs justpg at url and shows each feature. It leaves the schema, and rows that upkeep will remove.
func Run(ctx context.Context, url string, out io.Writer) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	t := &tour{out: out, run: strings.ToLower(rand.Text()[:4])}
	if t.db, err = driver.Open(ctx, url, driver.WithObserver(&t.statements)); err != nil {
		return err
	}
	defer t.db.Close()
	if err := t.db.Migrate(ctx); err != nil {
		return err
	}
	for _, stop := range []struct {
		title string
		show  func(context.Context) error
	}{
		{"Cache", t.cache},
		{"Publish and subscribe", t.events},
		{"Jobs", t.jobs},
		{"Rate limits", t.rateLimits},
		{"Sessions", t.sessions},
		{"One transaction: insert a row, invalidate its key, publish and enqueue", t.transactions},
	} {
		fmt.Fprintf(out, "\n%s\n", stop.title)
		if err := stop.show(ctx); err != nil {
			return fmt.Errorf("%s: %w", stop.title, err)
		}
	}
	return nil
}

func (t *tour) name(base string) string { return "demo_" + t.run + "_" + base }

func (t *tour) say(format string, args ...any) { fmt.Fprintf(t.out, "  "+format+"\n", args...) }

// atOnce makes one call from each of many goroutines, and says how few statements carried them.
func (t *tour) atOnce(what string, call func(i int) error) error {
	before := t.statements.Load()
	errs := make([]error, callers)
	var running sync.WaitGroup
	for i := range callers {
		running.Go(func() { errs[i] = call(i) })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	t.say("%d concurrent %s went out as %d statements", callers, what, t.statements.Load()-before)
	return nil
}

type statementCount struct{ atomic.Int64 }

func (c *statementCount) Batch(string, int)               { c.Add(1) }
func (*statementCount) Call(string, time.Duration, error) {}
func (*statementCount) CacheRead(bool)                    {}
func (*statementCount) Job(string, string, time.Duration) {}
