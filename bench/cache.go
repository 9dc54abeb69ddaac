package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/justpg/justpg/driver"
)

const (
	manyCallers = 256
	// More connections than this only make one-statement calls slower on a few cores.
	recipeConnections = 16
)

var (
	cacheValue = `{"name":"` + strings.Repeat("x", 89) + `"}`
	errMiss    = errors.New("missed a key that was stored")
)

var _ = register(
	row{
		name: "cache-get", about: "1 million keys of 100 bytes, 256 callers", unit: perSecond,
		targets: []target{{peer: "go-redis", ratio: 2}, {peer: "rueidis", ratio: 1}, {peer: "recipe", ratio: 3}},
		setup:   func(e *env) []side { return e.rates(manyCallers, newCaches(e, e.scaled(1_000_000)).gets()) },
	},
	row{
		name: "cache-set", about: "1 million keys of 100 bytes, 256 callers", unit: perSecond,
		targets: []target{{peer: "go-redis", ratio: 1.5}, {peer: "recipe", ratio: 4}},
		setup:   func(e *env) []side { return e.rates(manyCallers, newCaches(e, e.scaled(1_000_000)).sets()) },
	},
	row{
		name: "cache-one-caller", about: "time for a get and for a set", unit: "µs",
		targets: []target{{"justpg get", "go-redis get", 1.5}, {"justpg set", "go-redis set", 1.5}},
		setup: func(e *env) (sides []side) {
			c := newCaches(e, e.scaled(1_000_000))
			for _, client := range c.gets() {
				sides = append(sides, e.latency(client.name+" get", client.do))
			}
			for _, client := range c.sets() {
				sides = append(sides, e.latency(client.name+" set", client.do))
			}
			pool := e.pool(1)
			return append(sides, e.latency("floor get", func(ctx context.Context, r *rand.Rand) error {
				return pool.QueryRow(ctx, "select recipe_get($1)", c.key(r)).Scan(new([]byte))
			}))
		},
	},
	row{
		name: "cache-pgbench", about: "cache_get and cache_set from 16 SQL clients", unit: perSecond,
		targets: []target{{"cache_get", "recipe get", 0.9}, {"cache_set", "recipe set", 0.8}},
		setup: func(e *env) []side {
			keys := e.scaled(1_000_000)
			fillPostgres(e, keys)
			return []side{
				e.pgbench("cache_get", "cache_get", keys), e.pgbench("recipe get", "cache_get_recipe", keys),
				e.pgbench("floor get", "cache_get_floor", keys),
				e.pgbench("cache_set", "cache_set", keys), e.pgbench("recipe set", "cache_set_recipe", keys),
			}
		},
	},
	row{
		name: "near-cache-get", about: "10,000 hot keys read as strings, 256 callers", unit: perSecond,
		targets: []target{{peer: "rueidis", ratio: 2}},
		setup: func(e *env) []side {
			c := newCaches(e, e.scaled(10_000))
			near, client := e.justpg(driver.WithNearCache(64<<20, "key-")), e.rueidis(c.redisAddress)
			return e.rates(manyCallers, []caller{
				{"justpg", func(ctx context.Context, r *rand.Rand) error {
					_, found, err := near.Cache.GetString(ctx, c.key(r))
					if err == nil && !found {
						return errMiss
					}
					return err
				}},
				{"justpg, a copy as bytes", c.get(near)},
				{"rueidis", func(ctx context.Context, r *rand.Rand) error {
					_, err := client.DoCache(ctx, client.B().Get().Key(c.key(r)).Cache(), time.Hour).ToString()
					return err
				}},
			})
		},
	},
	row{
		name: "near-cache-staleness", about: "from another program's write returning to the near cache showing it", unit: "µs",
		setup: func(e *env) []side {
			near, writer := e.justpg(driver.WithNearCache(64<<20, "key-")), e.justpg()
			return []side{{"justpg", func() (float64, error) {
				var delays []float64
				for until := time.Now().Add(e.duration); time.Now().Before(until); time.Sleep(time.Millisecond) {
					value := fmt.Sprint(len(delays))
					check(writer.Cache.Set(e.ctx, "key-0", []byte(value), time.Hour))
					written := time.Now()
					for seen := []byte{}; string(seen) != value; {
						var err error
						seen, _, err = near.Cache.Get(e.ctx, "key-0")
						check(err)
					}
					delays = append(delays, float64(time.Since(written).Microseconds()))
				}
				return median(delays), nil
			}}}
		},
	},
)

// caller is one client's way to do a row's work.
type caller struct {
	name string
	do   work
}

func (e *env) rates(callers int, clients []caller) (sides []side) {
	for _, client := range clients {
		sides = append(sides, e.rate(client.name, callers, client.do))
	}
	return sides
}

// caches holds the same keys in justpg, in the recipe's table and in Redis.
type caches struct {
	*env
	keys         []string
	redisAddress string
}

const recipeCache = `create unlogged table recipe_cache (key text primary key, value jsonb not null, expires_at timestamptz not null);
	create index on recipe_cache (expires_at)`

// floorGet is the least that a function could do: the recipe's statement, with no check and no invalidation.
const floorGet = `create function recipe_get(wanted text) returns jsonb language plpgsql stable security definer
	set search_path = pg_catalog, pg_temp as $$
	declare
		found_value jsonb;
	begin
		select value into found_value from public.recipe_cache where key = wanted and expires_at > now();
		return found_value;
	end $$`

func fillCache(e *env, keys int) {
	e.sql(`select justpg.configure('cache_max_size', '64 GB')`,
		fmt.Sprintf(`select justpg.cache_set_many(array_agg('key-' || n), array_agg('%s'::text))
			from generate_series(0, %d - 1, 10000) first, generate_series(first, least(first + 10000, %[2]d) - 1) n group by first`, cacheValue, keys),
		`vacuum analyze`)
}

// fillPostgres stores the same keys in justpg and in the recipe's table.
func fillPostgres(e *env, keys int) {
	e.sql(recipeCache, floorGet,
		fmt.Sprintf(`insert into recipe_cache select 'key-' || n, '%s', now() + '1 hour' from generate_series(0, %d - 1) n`, cacheValue, keys))
	fillCache(e, keys)
}

func newCaches(e *env, count int) *caches {
	c := &caches{env: e, keys: make([]string, count), redisAddress: e.redis()}
	fillPostgres(e, count)
	client := e.rueidis(c.redisAddress)
	var sets rueidis.Commands
	for i := range c.keys {
		c.keys[i] = fmt.Sprint("key-", i)
		if sets = append(sets, client.B().Set().Key(c.keys[i]).Value(cacheValue).Ex(time.Hour).Build()); len(sets) == 10_000 || i == count-1 {
			for _, reply := range client.DoMulti(e.ctx, sets...) {
				check(reply.Error())
			}
			sets = nil
		}
	}
	return c
}

func (c *caches) key(r *rand.Rand) string { return c.keys[r.IntN(len(c.keys))] }

func (c *caches) get(db *driver.DB) work {
	return func(ctx context.Context, r *rand.Rand) error {
		_, found, err := db.Cache.Get(ctx, c.key(r))
		if err == nil && !found {
			return errMiss
		}
		return err
	}
}

func (c *caches) gets() []caller {
	goRedis, pipelined, pool := c.goRedis(c.redisAddress, manyCallers), c.rueidis(c.redisAddress), c.pool(recipeConnections)
	return []caller{
		{"justpg", c.get(c.justpg())},
		{"go-redis", func(ctx context.Context, r *rand.Rand) error { return goRedis.Get(ctx, c.key(r)).Err() }},
		{"rueidis", func(ctx context.Context, r *rand.Rand) error {
			return pipelined.Do(ctx, pipelined.B().Get().Key(c.key(r)).Build()).Error()
		}},
		{"recipe", func(ctx context.Context, r *rand.Rand) error {
			var value []byte
			return pool.QueryRow(ctx, `select value from recipe_cache where key = $1 and expires_at > now()`, c.key(r)).Scan(&value)
		}},
	}
}

func (c *caches) sets() []caller {
	db, goRedis, pipelined, pool := c.justpg(), c.goRedis(c.redisAddress, manyCallers), c.rueidis(c.redisAddress), c.pool(recipeConnections)
	value := []byte(cacheValue)
	return []caller{
		{"justpg", func(ctx context.Context, r *rand.Rand) error { return db.Cache.Set(ctx, c.key(r), value, time.Hour) }},
		{"go-redis", func(ctx context.Context, r *rand.Rand) error {
			return goRedis.Set(ctx, c.key(r), value, time.Hour).Err()
		}},
		{"rueidis", func(ctx context.Context, r *rand.Rand) error {
			return pipelined.Do(ctx, pipelined.B().Set().Key(c.key(r)).Value(cacheValue).Ex(time.Hour).Build()).Error()
		}},
		{"recipe", func(ctx context.Context, r *rand.Rand) error {
			_, err := pool.Exec(ctx, `insert into recipe_cache values ($1, $2, now() + interval '1 hour')
				on conflict (key) do update set value = excluded.value, expires_at = excluded.expires_at`, c.key(r), cacheValue)
			return err
		}},
	}
}
