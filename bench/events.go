package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/justpg/justpg/driver"
)

const (
	writers = 64
	// On a fast disk every side does best with fewer connections than callers.
	writeConnections = 20
	// The next three are the sides of the insert rows that justpg is compared with or by.
	byTrigger   = "justpg triggers"
	byPipeline  = "justpg from Go, pipelined"
	besideRedis = "PostgreSQL + Redis"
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
	row{
		name: "write-event", about: "insert + invalidate + publish, through to a subscriber, 64 callers", unit: perSecond,
		targets: []target{{byTrigger, besideRedis, 1.1}, {byPipeline, besideRedis, 1.1}},
		setup:   func(e *env) []side { return writeRates(e, writeConnections) },
	},
	row{
		name: "write-event-slow-flush", about: "the same with a 1 ms WAL flush", unit: perSecond,
		targets: []target{{byTrigger, besideRedis, 1}, {byPipeline, besideRedis, 1}, {byTrigger, "recipe", 15}, {byPipeline, "recipe", 15}},
		setup:   func(e *env) []side { e.slowFlush(); return writeRates(e, writers) },
	},
	row{
		name: "write-event-idle", about: "the same from one caller: time to delivery", unit: "µs",
		targets: []target{{byTrigger, besideRedis, 1.5}, {byPipeline, besideRedis, 1.5}},
		setup: func(e *env) (sides []side) {
			for _, w := range newWrites(e, 1) {
				if w.heard != nil {
					sides = append(sides, w.heard.delay(w.name, w.do))
				}
			}
			return sides
		},
	},
)

func writeRates(e *env, connections int) (sides []side) {
	for _, w := range newWrites(e, connections) {
		if w.heard == nil {
			sides = append(sides, e.rate(w.name, writers, w.do))
		} else {
			sides = append(sides, w.heard.rate(w.name, writers, w.do))
		}
	}
	return sides
}

type write struct {
	name  string
	heard *hearing
	do    work
}

// newWrites returns the ways to insert a post, drop its cache key and announce it.
func newWrites(e *env, connections int) []write {
	e.sql(`create table posts (id bigint primary key, title text not null)`,
		`create table watched_posts (like posts including all)`,
		recipeCache,
		`select justpg.attach_invalidate('watched_posts', keys => '{"post:{id}"}'), justpg.attach_notify('watched_posts', 'posts')`)
	db, pool, client := e.justpg(), e.pool(connections), e.goRedis(e.redis(), writers)
	ours := hearJustpg(e, db, "posts")

	var serial atomic.Int64
	each := func(do func(ctx context.Context, id int64, key, event string) error) work {
		return func(ctx context.Context, _ *rand.Rand) error {
			id := serial.Add(1)
			return do(ctx, id, fmt.Sprint("post:", id), fmt.Sprintf(`{"op":"INSERT","table":"public.posts","key":{"id":%d}}`, id))
		}
	}
	const insert = `insert into posts values ($1, 'A title of an ordinary length')`
	// pipelined sends the insert and another statement in one round trip, as one transaction.
	pipelined := func(sql string) work {
		return each(func(ctx context.Context, id int64, key, event string) error {
			var batch pgx.Batch
			batch.Queue(insert, id)
			batch.Queue(sql, key, event)
			return pool.SendBatch(ctx, &batch).Close()
		})
	}
	return []write{
		{byTrigger, ours, each(func(ctx context.Context, id int64, _, _ string) error {
			return errorOf(pool.Exec(ctx, `insert into watched_posts values ($1, 'A title of an ordinary length')`, id))
		})},
		{byPipeline, ours, pipelined(`select justpg.cache_delete($1), justpg.publish('posts', $2::text)`)},
		{"justpg from Go, WithTx", ours, each(func(ctx context.Context, id int64, key, event string) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				in := db.WithTx(tx)
				return errors.Join(errorOf(tx.Exec(ctx, insert, id)), errorOf(in.Cache.Delete(ctx, key)), in.Events.Publish(ctx, "posts", []byte(event)))
			})
		})},
		{besideRedis, hearRedis(e, client, "posts"), each(func(ctx context.Context, id int64, key, event string) error {
			return errors.Join(errorOf(pool.Exec(ctx, insert, id)), errorOf(client.Pipelined(ctx, func(p redis.Pipeliner) error {
				p.Del(ctx, key)
				p.Publish(ctx, "posts", event)
				return nil
			})))
		})},
		{"recipe", hearListen(e, "recipe"), pipelined(`with dropped as (delete from recipe_cache where key = $1) select pg_notify('recipe', $2)`)},
		{"the insert alone", nil, each(func(ctx context.Context, id int64, _, _ string) error { return errorOf(pool.Exec(ctx, insert, id)) })},
	}
}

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
