package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

const (
	writers = 64
	// On a fast disk every side does best with fewer connections than callers.
	writeConnections = 20
	// The next three are the sides of the insert rows that justpg is compared with or by.
	byTrigger   = "justpg triggers"
	byStatement = "justpg from Go, one statement"
	besideRedis = "PostgreSQL + Redis"
)

var _ = register(
	row{
		name: "write-event", about: "insert + invalidate + publish, through to a subscriber, 64 callers", unit: perSecond,
		targets: []target{{byTrigger, besideRedis, 1.1}, {byStatement, besideRedis, 1.1}},
		setup:   func(e *env) []side { return writeRates(e, writeConnections) },
	},
	row{
		name: "write-event-slow-flush", about: "the same with a 1 ms WAL flush", unit: perSecond,
		targets: []target{{byTrigger, besideRedis, 1}, {byStatement, besideRedis, 1}, {byTrigger, "recipe", 15}, {byStatement, "recipe", 15}},
		setup:   func(e *env) []side { e.slowFlush(); return writeRates(e, writers) },
	},
	row{
		name: "write-event-idle", about: "the same from one caller: time to delivery", unit: "µs",
		targets: []target{{byTrigger, besideRedis, 1.5}, {byStatement, besideRedis, 1.5}},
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
		recipeCache, floor,
		`select justpg.attach_invalidate('watched_posts', keys => '{"post:{id}"}'), justpg.attach_notify('watched_posts', 'posts')`)
	db, pool, client := e.justpg(), e.pool(connections), e.goRedis(e.redis(), writers)
	ours, theirs := hearJustpg(e, db, "posts"), hearRedis(e, client, "posts")

	var serial atomic.Int64
	each := func(do func(ctx context.Context, id int64, key, event string) error) work {
		return func(ctx context.Context, _ *rand.Rand) error {
			id := serial.Add(1)
			return do(ctx, id, fmt.Sprint("post:", id), fmt.Sprintf(`{"op":"INSERT","table":"public.posts","key":{"id":%d}}`, id))
		}
	}
	const insert = `insert into posts values ($1, 'A title of an ordinary length')`
	statement := func(sql string) work {
		return each(func(ctx context.Context, id int64, key, event string) error {
			return errorOf(pool.Exec(ctx, sql, id, key, event))
		})
	}
	insertInto := func(table string) work {
		sql := strings.Replace(insert, "posts", table, 1)
		return each(func(ctx context.Context, id int64, _, _ string) error { return errorOf(pool.Exec(ctx, sql, id)) })
	}
	tellRedis := func(ctx context.Context, key, event string) error {
		return errorOf(client.Pipelined(ctx, func(p redis.Pipeliner) error {
			p.Del(ctx, key)
			p.Publish(ctx, "posts", event)
			return nil
		}))
	}
	return []write{
		{byTrigger, ours, insertInto("watched_posts")},
		{byStatement, ours, statement(insert + ` returning justpg.cache_delete($2), justpg.publish('posts', $3::text)`)},
		{besideRedis, theirs, each(func(ctx context.Context, id int64, key, event string) error {
			return errors.Join(errorOf(pool.Exec(ctx, insert, id)), tellRedis(ctx, key, event))
		})},
		{"justpg from Go, WithTx", ours, each(func(ctx context.Context, id int64, key, event string) error {
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				in := db.WithTx(tx)
				return errors.Join(errorOf(tx.Exec(ctx, insert, id)), errorOf(in.Cache.Delete(ctx, key)), in.Events.Publish(ctx, "posts", []byte(event)))
			})
		})},
		{besideRedis + ", with BEGIN and COMMIT", theirs, each(func(ctx context.Context, id int64, key, event string) error {
			err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return errorOf(tx.Exec(ctx, insert, id)) })
			return errors.Join(err, tellRedis(ctx, key, event))
		})},
		{"recipe", hearListen(e, "recipe"),
			statement(`with dropped as (delete from recipe_cache where key = $2) ` + insert + ` returning pg_notify('recipe', $3)`)},
		{"floor", nil, insertInto("floor_posts")},
		{"the insert alone", nil, insertInto("posts")},
	}
}

// floor is the least that a trigger with rights of its own could do: it stores the key and the event in unlogged
// tables, and nobody reads, delivers or clears them.
const floor = `create table floor_posts (like posts including all);
	create unlogged table floor_keys (key text primary key);
	create unlogged table floor_events (event text);
	create function floor() returns trigger language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
	begin
		insert into public.floor_keys values (concat('post:', new.id));
		insert into public.floor_events values (concat('{"op":"INSERT","table":"public.posts","key":{"id":', new.id, '}}'));
		return new;
	end $$;
	create trigger floor after insert on floor_posts for each row execute function public.floor()`
