package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/justpg/justpg/driver"
)

var _ = register(
	row{
		name: "publish", about: "100 bytes through to a subscriber, 256 publishers", unit: perSecond,
		targets: []target{{peer: "go-redis", ratio: 2}},
		setup: func(e *env) []side {
			db, client := e.justpg(), e.goRedis(e.redis(), manyCallers)
			ours, theirs := hearJustpg(e, db, "news"), hearRedis(e, client, "news")
			var serial atomic.Int64
			payload := func() []byte { return fmt.Appendf(nil, "%0100d", serial.Add(1)) }
			same := payload()
			return []side{
				ours.rate("justpg", manyCallers, func(ctx context.Context, _ *rand.Rand) error { return db.Events.Publish(ctx, "news", payload()) }),
				ours.rate("justpg, one payload repeated", manyCallers, func(ctx context.Context, _ *rand.Rand) error { return db.Events.Publish(ctx, "news", same) }),
				theirs.rate("go-redis", manyCallers, func(ctx context.Context, _ *rand.Rand) error { return client.Publish(ctx, "news", payload()).Err() }),
			}
		},
	},
)

func errorOf[T any](_ T, err error) error { return err }

// hearing counts what a subscriber receives.
type hearing struct {
	*env
	count atomic.Int64
	got   chan struct{}
}

func hear(e *env, receive func(context.Context) error) *hearing {
	h := &hearing{env: e, got: make(chan struct{}, 1)}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for receive(ctx) == nil {
			h.count.Add(1)
			select {
			case h.got <- struct{}{}:
			default:
			}
		}
	})
	e.onClose(func() { stop(); running.Wait() })
	return h
}

func hearJustpg(e *env, db *driver.DB, channel string) *hearing {
	s := must(db.Events.Subscribe(e.ctx, channel))
	return hear(e, func(ctx context.Context) error { return errorOf(s.Receive(ctx)) })
}

func hearRedis(e *env, client *redis.Client, channel string) *hearing {
	s := client.Subscribe(e.ctx, channel)
	must(s.Receive(e.ctx))
	h := hear(e, func(context.Context) error { return errorOf(s.ReceiveMessage(context.Background())) })
	e.onClose(func() { _ = s.Close() })
	return h
}

func hearListen(e *env, channel string) *hearing {
	conn := must(pgx.Connect(e.ctx, e.database()))
	e.onClose(func() { _ = conn.Close(e.ctx) })
	must(conn.Exec(e.ctx, "listen "+channel))
	return hear(e, func(ctx context.Context) error { return errorOf(conn.WaitForNotification(ctx)) })
}

// await returns once count messages have arrived.
func (h *hearing) await(count int64) error {
	for h.count.Load() < count {
		select {
		case <-h.got:
		case <-time.After(10 * time.Second):
			return fmt.Errorf("%d messages never arrived", count-h.count.Load())
		}
	}
	return nil
}

// rate counts a message only once it has arrived: time spent on a backlog after the callers stop counts too.
func (h *hearing) rate(name string, callers int, do work) side {
	return side{name, func() (float64, error) {
		var sent atomic.Int64
		before, start := h.count.Load(), time.Now()
		rate, err := h.callsPerSecond(callers, func(ctx context.Context, r *rand.Rand) error { sent.Add(1); return do(ctx, r) })
		if err != nil {
			return 0, err
		}
		sending := time.Since(start)
		err = h.await(before + sent.Load())
		return rate * sending.Seconds() / time.Since(start).Seconds(), err
	}}
}

// delay is the median time from a call to its message, with pauses that let everything go idle.
func (h *hearing) delay(name string, do work) side {
	return side{name, func() (float64, error) {
		var delays []float64
		for until := time.Now().Add(h.duration); time.Now().Before(until); time.Sleep(25 * time.Millisecond) {
			before, start := h.count.Load(), time.Now()
			check(do(h.ctx, nil))
			check(h.await(before + 1))
			delays = append(delays, float64(time.Since(start).Microseconds()))
		}
		return median(delays), nil
	}}
}
