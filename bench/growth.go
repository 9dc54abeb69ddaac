package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/justpg/justpg/driver"
)

var _ = register(
	growthRow("keys", "a get among 1 million keys", 1_000_000, func(e *env, count int) work {
		fillCache(e, count)
		db := e.justpg()
		return func(ctx context.Context, r *rand.Rand) error {
			_, _, err := db.Cache.Get(ctx, fmt.Sprint("key-", r.IntN(count)))
			return err
		}
	}),
	growthRow("sessions", "a touch among 10,000 sessions", 10_000, func(e *env, count int) work {
		db := e.justpg()
		return touchSessions(db, createSessions(e, db, count))
	}),
	growthRow("jobs", "an enqueue, lease and completion with 100,000 jobs ready", 100_000, func(e *env, count int) work {
		jobQueues(e, "justpg")[0].fill(count)
		e.sql("vacuum analyze")
		db := e.justpg()
		queue := must(db.Jobs.Queues(e.ctx))[0].Queue
		return func(ctx context.Context, _ *rand.Rand) error {
			if _, err := db.Jobs.Enqueue(ctx, queue, someEmail); err != nil {
				return err
			}
			jobs, err := db.Jobs.Lease(ctx, queue, 1, time.Minute)
			if len(jobs) == 0 {
				return err
			}
			return db.Jobs.Complete(ctx, jobs[0])
		}
	}),
	growthRow("subscribers", "a publish to one of 100 subscribers, each on a channel of its own", 100, func(e *env, count int) work {
		db := e.justpg()
		for i := range count {
			hearJustpg(e, db, fmt.Sprint("channel-", i))
		}
		return func(ctx context.Context, r *rand.Rand) error {
			return db.Events.Publish(ctx, fmt.Sprint("channel-", r.IntN(count)), fmt.Appendf(nil, "%0100d", r.Int64()))
		}
	}),
	row{
		name: "idle", about: "what a program sends with a worker on 50 empty queues, and 50 subscriptions", unit: "statements/s",
		setup: func(e *env) []side {
			url, w := e.wirePostgres(e.database(), 0)
			db := must(driver.Open(e.ctx, url))
			e.onClose(db.Close)
			worker := db.Jobs.NewWorker(driver.WorkerConfig{})
			for i := range 50 {
				hearJustpg(e, db, fmt.Sprint("channel-", i))
				worker.Handle(fmt.Sprint("queue-", i), func(context.Context, *driver.Job) error { return nil })
			}
			go func() { _ = worker.Run(e.ctx) }() // It ends when the DB closes.
			time.Sleep(time.Second)
			return []side{{"justpg", func() (float64, error) {
				before := w.requests.Load()
				time.Sleep(e.duration)
				return float64(w.requests.Load()-before) / e.duration.Seconds(), nil
			}}}
		},
	},
)

// growthRow compares the time for a call at the usual size with that at ten times, each in a database of its own.
func growthRow(of, about string, usual int, prepare func(e *env, count int) work) row {
	return row{
		name: "growth-" + of, about: about + ", 256 callers", unit: "µs", onRequest: true,
		targets: []target{{"ten times as many", "usual", 1.5}},
		setup: func(e *env) (sides []side) {
			for i, name := range []string{"usual", "ten times as many"} {
				own := &env{ctx: e.ctx, config: e.config, servers: e.servers}
				e.onClose(own.close)
				sides = append(sides, e.timePerCall(name, manyCallers, prepare(own, e.scaled(usual)*(1+9*i))))
			}
			return sides
		},
	}
}
