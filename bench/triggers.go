package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

// Adding at most 30% to each write leaves this much of the rate.
var triggerTargets = []target{{peer: "no trigger", ratio: 0.77}}

var _ = register(
	row{
		name: "trigger-insert", about: "single-row inserts with an invalidation trigger, 64 callers", unit: perSecond, targets: triggerTargets,
		setup: func(e *env) []side {
			return triggerSides(e, "", 0, func(table string) string { return "insert into " + table + " (views) values ($1)" })
		},
	},
	row{
		name: "trigger-update", about: "single-row updates with an invalidation trigger, 64 callers", unit: perSecond, targets: triggerTargets,
		setup: func(e *env) []side { return triggerSides(e, "", e.scaled(100_000), updateOne) },
	},
	row{
		name: "trigger-update-partitioned", about: "the same on a partitioned table", unit: perSecond, targets: triggerTargets,
		setup: func(e *env) []side { return triggerSides(e, "partition by range (id)", e.scaled(100_000), updateOne) },
	},
	row{
		name: "trigger-bulk-update", about: "one UPDATE of a million rows, time for each row", unit: "µs", onRequest: true,
		setup: func(e *env) (sides []side) {
			rows := e.scaled(1_000_000)
			for _, attach := range []struct{ name, call string }{
				{"invalidate", "attach_invalidate('posts', array['post:{id}'])"},
				{"notify", "attach_notify('posts', 'posts')"},
				{"stream", "attach_stream('posts', 'posts')"},
				{"no trigger", "detach('posts')"},
			} {
				sides = append(sides, side{attach.name, func() (float64, error) {
					createPosts(e, "posts", "", rows)
					e.sql("select justpg." + attach.call)
					start := time.Now()
					e.sql("update posts set views = views + 1")
					took := time.Since(start)
					e.sql("drop table posts")
					return float64(took.Microseconds()) / float64(rows), nil
				}})
			}
			return sides
		},
	},
)

func updateOne(table string) string {
	return "update " + table + " set views = views + 1 where id = $1"
}

func createPosts(e *env, table, partitioning string, rows int) {
	e.sql(fmt.Sprintf("create table %s (id bigserial primary key, views bigint not null, body text not null default '%s') %s",
		table, cacheValue, partitioning))
	if partitioning != "" {
		e.sql(fmt.Sprintf("create table %s_all partition of %[1]s default", table))
	}
	e.sql(fmt.Sprintf("insert into %s (views) select 0 from generate_series(1, %d)", table, rows), "vacuum analyze "+table)
}

// triggerSides times one statement on two like tables, while a driver's upkeep clears the invalidations.
func triggerSides(e *env, partitioning string, rows int, statement func(table string) string) []side {
	createPosts(e, "attached", partitioning, rows)
	createPosts(e, "plain", partitioning, rows)
	e.sql("select justpg.attach_invalidate('attached', array['post:{id}'])")
	e.justpg()
	pool := e.pool(writeConnections)
	write := func(sql string) work {
		return func(ctx context.Context, r *rand.Rand) error {
			_, err := pool.Exec(ctx, sql, 1+r.IntN(max(rows, 1)))
			return err
		}
	}
	attached := e.rate("trigger", writers, write(statement("attached")))
	return []side{
		{attached.name, func() (float64, error) {
			defer e.sql("call justpg.maintain()") // So that the other side pays for none of it.
			return attached.measure()
		}},
		e.rate("no trigger", writers, write(statement("plain"))),
	}
}
