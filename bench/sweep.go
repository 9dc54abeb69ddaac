package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/rueidis"
	"golang.org/x/sync/errgroup"
)

// The sweep is broad and rough: it finds what deserves a row of its own. Its table is in sweep_table.go.
var _ = register(sweepSpeed(), sweepGrowth())

// A use is the same piece of work through each interface that has it. What consumes something makes it first.
type use struct {
	name string
	// sql and redis are round trips, split at "; ". See call.arg for their @words.
	sql, redis string
	driver     func(c call) error
}

// A feature is a group of uses.
type feature struct {
	uses []use
	// cached uses the cache database, beside a Redis that does not persist. Otherwise Redis flushes each write.
	cached bool
	// peerOnly says that the Redis commands are the peer's way, and not justpg's.
	peerOnly bool
	// alone is for administration, which has one caller.
	alone bool
	// http says that driver goes through a handler.
	http bool
}

// eachWay visits each use through each of its interfaces, the peer's last.
func eachWay(visit func(f feature, u use, way string)) {
	for _, f := range sweepTable {
		for _, u := range f.uses {
			for i, has := range []bool{u.sql != "", u.driver != nil && !f.http, u.driver != nil && f.http, u.redis != "" && !f.peerOnly, u.redis != ""} {
				if has {
					visit(f, u, []string{"sql", "go", "http", "protocol", "Redis"}[i])
				}
			}
		}
	}
}

func (f feature) callers(way string) []int {
	switch {
	case f.alone:
		return []int{1}
	case way == "sql": // Each caller needs a connection.
		return []int{1, recipeConnections}
	}
	return []int{1, 16, manyCallers}
}

func sweepSpeed() row {
	r := row{name: "sweep-speed", about: "every function through each interface, beside rueidis on Redis", unit: perSecond, onRequest: true, ranked: true}
	name := func(u use, way string, callers int) string { return fmt.Sprintf("%s %s ×%d", u.name, way, callers) }
	eachWay(func(f feature, u use, way string) {
		for _, callers := range f.callers(way) {
			r.targets = append(r.targets, target{name(u, way, callers), name(u, "Redis", callers), 1})
		}
	})
	r.setup = func(e *env) (sides []side) {
		w := newWorld(e, e.scaled(usualUnrelated))
		checkCoverage(e)
		eachWay(func(f feature, u use, way string) {
			for _, callers := range f.callers(way) {
				sides = append(sides, w.side(name(u, way, callers), callers, w.steps(f, u, way)))
			}
		})
		return sides
	}
	return r
}

func sweepGrowth() row {
	r := row{name: "sweep-growth", about: "the same from one caller, beside ten times the unrelated data; commits do not wait for the disk",
		unit: perSecond, onRequest: true, ranked: true}
	eachWay(func(_ feature, u use, way string) {
		r.targets = append(r.targets, target{u.name + " " + way + " tenfold", u.name + " " + way + " usual", 0.67})
	})
	r.setup = func(e *env) (sides []side) {
		newWorld := func(unrelated int) *world {
			own := &env{ctx: e.ctx, config: e.config, servers: e.servers}
			e.onClose(own.close)
			own.sql(`do $$ begin execute format('alter database %I set synchronous_commit = off', current_database()); end $$`)
			return newWorld(own, e.scaled(unrelated))
		}
		usual, tenfold := newWorld(usualUnrelated), newWorld(10*usualUnrelated)
		eachWay(func(f feature, u use, way string) {
			if way != "Redis" {
				sides = append(sides, usual.side(u.name+" "+way+" usual", 1, usual.steps(f, u, way)),
					tenfold.side(u.name+" "+way+" tenfold", 1, tenfold.steps(f, u, way)))
			}
		})
		return sides
	}
	return r
}

// checkCoverage fails if a public function or view is neither in the table nor excused.
func checkCoverage(e *env) {
	var timed string
	eachWay(func(_ feature, u use, _ string) { timed += " " + u.sql })
	public := must(pgx.CollectRows(must(e.pool(1).Query(e.ctx, `
		select proname || '(' from pg_proc where pronamespace = 'justpg'::regnamespace and proname !~ '^_'
		union select 'from ' || viewname from pg_views where schemaname = 'justpg' and viewname !~ '^_' order by 1`)), pgx.RowTo[string]))
	missing := slices.DeleteFunc(public, func(name string) bool {
		return notInTheSweep[strings.TrimSuffix(name, "(")] != "" || regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`($|\b|[^_])`).MatchString(timed)
	})
	if len(missing) > 0 {
		check(fmt.Errorf("sweep_table.go has nothing that uses %q", missing))
	}
}

// A call is one pass through a use.
type call struct {
	context.Context
	*world
	// n picks among the prepared keys, and fresh has never been used.
	n     int
	fresh string
	alone bool
}

func (c call) key(kind string) string { return kind + "-" + strconv.Itoa(c.n) }

// arg is the value of an @word. Plurals are ten of a thing, and any other word is a key of that kind.
func (c call) arg(word string) any {
	switch word {
	case "fresh":
		return c.fresh
	case "value":
		return cacheValue
	case "values":
		return tenValues
	case "keys":
		return c.keys[c.n:][:10]
	case "token":
		return c.tokens[c.n]
	case "tokens":
		return c.tokens[c.n:][:10]
	}
	return c.key(word)
}

var (
	tenValues = slices.Repeat([]string{cacheValue}, 10)
	atWord    = regexp.MustCompile(`@[a-z]+`)
	freshKeys atomic.Int64
)

func (w *world) steps(f feature, u use, way string) (steps []func(call) error) {
	switch way {
	case "sql":
		for statement := range strings.SplitSeq(u.sql, "; ") {
			steps = append(steps, sqlStep(statement))
		}
	case "protocol", "Redis":
		for command := range strings.SplitSeq(u.redis, "; ") {
			steps = append(steps, redisStep(w.clients[redisServer{way == "Redis", f.cached}], command))
		}
	default:
		steps = append(steps, u.driver)
	}
	return steps
}

func sqlStep(statement string) func(call) error {
	var words []string
	sql := atWord.ReplaceAllStringFunc(statement, func(word string) string {
		words = append(words, word[1:])
		return fmt.Sprint("$", len(words))
	})
	return func(c call) error {
		args := make([]any, len(words))
		for i, word := range words {
			args[i] = c.arg(word)
		}
		done, err := c.sqlPool.Exec(c, sql, args...)
		if err == nil && c.alone && done.Select() && done.RowsAffected() == 0 {
			return fmt.Errorf("%q found nothing to work on", statement)
		}
		return err
	}
}

func redisStep(client rueidis.Client, command string) func(call) error {
	words := strings.Fields(command)
	return func(c call) error {
		built := client.B().Arbitrary(words[0])
		for _, word := range words[1:] {
			if word[0] != '@' {
				built = built.Args(word)
			} else if one, isOne := c.arg(word[1:]).(string); isOne {
				built = built.Args(one)
			} else {
				built = built.Args(c.arg(word[1:]).([]string)...)
			}
		}
		if err := client.Do(c, built.Build()).Error(); c.alone || !rueidis.IsRedisNil(err) {
			return err
		}
		return nil // Another caller took it.
	}
}

// side counts whole calls and the time until the last one ends, since one call can outlast a short -duration.
func (w *world) side(name string, callers int, steps []func(call) error) side {
	runFor := func(duration time.Duration) (float64, error) {
		var calls atomic.Int64
		var running errgroup.Group
		start := time.Now()
		for range callers {
			running.Go(func() error {
				for more := true; more; more = time.Since(start) < duration {
					c := call{context.Background(), w, rand.IntN(preparedKeys - 10), "fresh-" + strconv.FormatInt(freshKeys.Add(1), 10), callers == 1}
					for _, step := range steps {
						if err := step(c); err != nil {
							return err
						}
					}
					calls.Add(1)
				}
				return w.ctx.Err()
			})
		}
		err := running.Wait()
		return float64(calls.Load()) / time.Since(start).Seconds(), err
	}
	warmUp := sync.OnceValue(func() error { return errorOf(runFor(w.duration / 4)) })
	return side{name, func() (float64, error) {
		if err := warmUp(); err != nil {
			return 0, err
		}
		return runFor(w.duration)
	}}
}
