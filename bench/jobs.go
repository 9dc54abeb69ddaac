package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const jobsPerBulkCall = 10_000

var _ = register(
	row{
		name: "jobs-enqueue", about: "64 callers, a job a call; asynq's Redis does not persist", unit: perSecond,
		targets: []target{{peer: "River", ratio: 10}},
		setup: func(e *env) (sides []side) {
			for _, q := range jobQueues(e, "justpg", "River", "asynq", "recipe") {
				sides = append(sides, q.side(func() (float64, error) {
					return e.callsPerSecond(64, func(ctx context.Context, _ *rand.Rand) error { return q.enqueue(ctx) })
				}))
			}
			return sides
		},
	},
	row{
		name: "jobs-enqueue-bulk", about: "300,000 jobs, 10,000 a call; River uses COPY and returns no ids", unit: perSecond,
		targets: []target{{peer: "River", ratio: 2}},
		setup: func(e *env) (sides []side) {
			for _, q := range jobQueues(e, "justpg", "River") {
				sides = append(sides, q.side(func() (float64, error) {
					count, start := e.scaled(300_000), time.Now()
					q.fill(count)
					return float64(count) / time.Since(start).Seconds(), nil
				}))
			}
			return sides
		},
	},
	drainRow(100), drainRow(2000),
	row{
		name: "jobs-sustained", about: "jobs worked while 64 callers enqueue, 100 workers, history kept", unit: perSecond,
		targets: []target{{peer: "River", ratio: 3}},
		setup: func(e *env) (sides []side) {
			for _, q := range jobQueues(e, "justpg", "River", "asynq") {
				sides = append(sides, q.side(func() (float64, error) { return sustain(e, q) }))
			}
			return sides
		},
	},
	// The first gap outlasts River's cooldown of 100 ms between fetches, and the second does not.
	latencyRow("jobs-idle-latency", 110*time.Millisecond), latencyRow("jobs-trickle-latency", 20*time.Millisecond),
)

func drainRow(workers int) row {
	return row{
		name: fmt.Sprint("jobs-work-", workers), unit: perSecond,
		about:   fmt.Sprintf("300,000 no-op jobs, %d workers; all but the recipe keep history", workers),
		targets: []target{{peer: "River", ratio: 3}, {peer: "asynq", ratio: 4}},
		setup: func(e *env) (sides []side) {
			for _, q := range jobQueues(e, "justpg", "River", "asynq", "recipe") {
				sides = append(sides, q.side(func() (float64, error) { return drain(e, q, workers) }))
			}
			return sides
		},
	}
}

// In the same program one client enqueues and works. Another program is a second client, with a pool of its own.
const sameProgram, otherProgram = ", worker in the same program", ", worker in another program"

func latencyRow(name string, gap time.Duration) row {
	return row{
		name: name, unit: "µs",
		targets: []target{{"justpg" + sameProgram, "River" + sameProgram, 0.5}, {"justpg" + otherProgram, "River" + otherProgram, 0.5}},
		about:   fmt.Sprintf("from calling enqueue to the handler's start, after %v idle, with default settings", gap),
		setup: func(e *env) (sides []side) {
			queues := jobQueues(e, "justpg", "River")
			add := func(where string, workers []*jobQueue) {
				for i, q := range queues {
					s := q.side(func() (float64, error) { return idleLatency(e, q, workers[i], gap) })
					sides = append(sides, side{s.name + where, s.measure})
				}
			}
			add(sameProgram, queues)
			add(otherProgram, jobQueues(e, "justpg", "River"))
			return sides
		},
	}
}

// drain times a full queue from the workers' start until the last completion is stored.
func drain(e *env, q *jobQueue, workers int) (float64, error) {
	count := e.scaled(300_000) / q.slowness
	q.fill(count)
	q.analyze()
	var handled atomic.Int64
	all := make(chan struct{})
	start := time.Now()
	defer q.work(workers, func() {
		if handled.Add(1) == int64(count) {
			close(all)
		}
	})()
	select {
	case <-all:
	case <-e.ctx.Done():
		return 0, e.ctx.Err()
	}
	for q.running() {
		time.Sleep(2 * time.Millisecond)
	}
	return float64(count) / time.Since(start).Seconds(), nil
}

// sustain holds the producers to a backlog of 10,000, so that they and the workers run at one rate.
func sustain(e *env, q *jobQueue) (float64, error) {
	backlog := make(chan struct{}, 10_000)
	defer q.work(100, func() {
		select {
		case <-backlog:
		default:
		}
	})()
	produce := func(ctx context.Context, _ *rand.Rand) error {
		backlog <- struct{}{}
		return q.enqueue(ctx)
	}
	// A first run lets the backlog reach its level.
	if _, err := e.callsPerSecond(64, produce); err != nil {
		return 0, err
	}
	return e.callsPerSecond(64, produce)
}

func idleLatency(e *env, q, worker *jobQueue, gap time.Duration) (float64, error) {
	started := make(chan time.Time, 1)
	defer worker.work(0, func() { started <- time.Now() })()
	var delays []float64
	for until := time.Now().Add(e.duration); len(delays) < 5 || time.Now().Before(until); {
		time.Sleep(gap + rand.N(gap/4)) // Out of step with any poll.
		sent := time.Now()
		check(q.enqueue(e.ctx))
		select {
		case at := <-started:
			delays = append(delays, float64(at.Sub(sent).Microseconds()))
		case <-time.After(10 * time.Second):
			return 0, errors.New("the job did not start")
		}
	}
	return median(delays), nil
}
