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
	jobGrowthRow("ready", "select justpg.job_enqueue_many('q', %s)"),
	jobGrowthRow("scheduled", "select justpg.job_enqueue_many('q', %s, now() + '1 day')"),
	jobGrowthRow("blocked", `select justpg.queue_configure('q', group_concurrency => 1);
		select justpg.job_enqueue_many('q', %s, group_key => 'blocked'); select justpg.job_lease('q', 1, '1 day')`),
	// The history is written directly, which is much quicker than working the jobs.
	jobGrowthRow("finished", `insert into justpg._finished_jobs (id, run_at, created_at, finished_at, state, rank, attempt,
			max_attempts, needs_success, queue, group_key, payload)
		select nextval('justpg._job_ids'), now(), now(), now(), 'completed', 0, 1, 25, true, 'q', '', unnest(%s)`),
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

// jobGrowthRow adds the other jobs with fill, in which %s is an array of payloads.
func jobGrowthRow(state, fill string) row {
	return growthRow("jobs-"+state, "an enqueue, lease and completion with 100,000 jobs "+state, 100_000, func(e *env, count int) work {
		for ; count > 0; count -= 100_000 {
			e.sql(fmt.Sprintf(fill, fmt.Sprintf(`array_fill('{"to": "someone@example.com"}'::jsonb, '{%d}')`, min(count, 100_000))))
		}
		e.sql("vacuum analyze justpg._jobs, justpg._finished_jobs")
		db := e.justpg()
		return func(ctx context.Context, _ *rand.Rand) error {
			if _, err := db.Jobs.Enqueue(ctx, "q", someEmail); err != nil {
				return err
			}
			jobs, err := db.Jobs.Lease(ctx, "q", 1, time.Minute)
			if len(jobs) == 0 {
				return err
			}
			return db.Jobs.Complete(ctx, jobs[0])
		}
	})
}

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
