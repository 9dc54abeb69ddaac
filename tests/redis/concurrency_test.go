package redis

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/jackc/pgx/v5"
	goredis "github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/internal/testdb"
)

func goRedis(t *testing.T, options goredis.Options) *goredis.Client {
	t.Helper()
	client := goredis.NewClient(&options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// twoServers returns clients of two programs on one database, for each durability.
func twoServers(t *testing.T, test func(t *testing.T, clients [2]*goredis.Client)) {
	t.Helper()
	url := testdb.URL(t)
	addresses := []string{serve(t, testdb.Open(t, url)), serve(t, testdb.Open(t, url))}
	for name, number := range map[string]int{"durable": 0, "cache": cacheDB} {
		t.Run(name, func(t *testing.T) {
			var clients [2]*goredis.Client
			for i, address := range addresses {
				clients[i] = goRedis(t, goredis.Options{Addr: address, DB: number, MaxRetries: -1, ReadTimeout: time.Minute})
			}
			test(t, clients)
		})
	}
}

// oneKey is the model of a key: a string, or a list with a space after each value. "" is missing.
var oneKey = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, input, output any) (bool, any) {
		value, words := state.(string), input.([]any)
		switch words[0] {
		case "get":
			return output == value, value
		case "getdel":
			return output == value, ""
		case "incr":
			n, _ := strconv.Atoi(value)
			return output == strconv.Itoa(n+1), strconv.Itoa(n + 1)
		case "set":
			if value == "" {
				return output == "OK", words[2]
			}
			return output == "", value
		case "rpush":
			return output == strconv.Itoa(strings.Count(value, " ")+1), fmt.Sprint(value, words[2], " ")
		case "lpop":
			first, rest, _ := strings.Cut(value, " ")
			return output == first, rest
		default:
			rest := value[:strings.LastIndex(strings.TrimSpace(value), " ")+1]
			return output == strings.TrimSpace(value[len(rest):]), rest
		}
	},
}

func TestLinearizable(t *testing.T) {
	t.Parallel()
	twoServers(t, func(t *testing.T, clients [2]*goredis.Client) {
		var mu sync.Mutex
		histories := map[any][]porcupine.Operation{}
		var callers errgroup.Group
		start := time.Now()
		for caller := range 8 {
			callers.Go(func() error {
				random := rand.New(rand.NewPCG(*seed, uint64(caller)))
				for i := range 150 {
					unique := fmt.Sprint(caller, "-", i)
					choices := [][]any{{"incr", "counter"}, {"incr", "counter"}, {"get", "counter"}, {"getdel", "counter"},
						{"set", "lock", unique, "nx"}, {"set", "lock", unique, "nx"}, {"getdel", "lock"}, {"get", "lock"},
						{"rpush", "list", unique}, {"rpush", "list", unique}, {"lpop", "list"}, {"rpop", "list"}}
					words, called := choices[random.IntN(len(choices))], time.Since(start)
					result, err := clients[caller%2].Do(t.Context(), words...).Result()
					if errors.Is(err, goredis.Nil) {
						result = ""
					} else if err != nil {
						return err
					}
					returned := time.Since(start)
					mu.Lock()
					histories[words[1]] = append(histories[words[1]],
						porcupine.Operation{ClientId: caller, Input: words, Call: int64(called), Output: fmt.Sprint(result), Return: int64(returned)})
					mu.Unlock()
				}
				return nil
			})
		}
		testdb.Check(t, callers.Wait())
		testdb.Equal(t, len(histories), 3)
		for key, history := range histories {
			if result := porcupine.CheckOperationsTimeout(oneKey, history, time.Minute); result != porcupine.Ok {
				t.Errorf("%s: %s", key, result)
			}
		}
	})
}

// Transfers in opposite directions neither deadlock nor show a half-done state, and WATCH loses no update.
func TestTransactionsAreIsolated(t *testing.T) {
	t.Parallel()
	twoServers(t, func(t *testing.T, clients [2]*goredis.Client) {
		callers, ctx := errgroup.WithContext(t.Context())
		for caller := range 6 {
			client := clients[caller%2]
			callers.Go(func() error {
				for range 15 {
					if err := errors.Join(transfer(ctx, client, "ab"[caller%2:][:1], "ba"[caller%2:][:1]), addByWatching(ctx, client)); err != nil {
						return err
					}
					values, err := client.MGet(ctx, "a", "b").Result()
					if err != nil {
						return err
					}
					if a, b := values[0].(string), values[1].(string); a != "-"+b && b != "-"+a && a+b != "00" {
						return fmt.Errorf("a is %s and b is %s", a, b)
					}
				}
				return nil
			})
		}
		testdb.Check(t, callers.Wait())
		testdb.Equal(t, clients[0].HGet(t.Context(), "watched", "n").Val(), "90")
	})
}

func transfer(ctx context.Context, client *goredis.Client, from, to string) error {
	_, err := client.TxPipelined(ctx, func(pipe goredis.Pipeliner) error {
		pipe.Decr(ctx, from)
		pipe.Incr(ctx, to)
		return nil
	})
	return err
}

func addByWatching(ctx context.Context, client *goredis.Client) error {
	for {
		err := client.Watch(ctx, func(tx *goredis.Tx) error {
			n, _ := tx.HGet(ctx, "watched", "n").Int()
			_, err := tx.TxPipelined(ctx, func(pipe goredis.Pipeliner) error { return pipe.HSet(ctx, "watched", "n", n+1).Err() })
			return err
		}, "watched")
		if !errors.Is(err, goredis.TxFailedErr) {
			return err
		}
	}
}

// A rate limiter's SET NX EX and INCR would otherwise leave a counter that never expires.
func TestNoKeyExpiresDuringExec(t *testing.T) {
	t.Parallel()
	c := dial(t, serve(t, testdb.New(t)))
	slow := []string{"sadd", "filler"}
	for i := range 2000 {
		slow = append(slow, strconv.Itoa(i))
	}
	for _, number := range []string{"0", "1"} {
		c.expect("select "+number, "+OK")
		for _, command := range [][]string{{"multi"}, {"set", "hits", "5", "px", "2"}, slow, {"get", "hits"}, {"incr", "hits"}} {
			c.do(command...)
		}
		c.expect("exec", `*[+OK :2000 "5" :6]`)
		testdb.Eventually(t, "the counter expires", func() bool { return c.do("exists", "hits").text == "0" })
	}
}

// Were a key held by one part of the transaction and written by another, that would be logged, and flushed at commit.
func TestWritingTheCacheLogsNothing(t *testing.T) {
	t.Parallel()
	conn := testdb.Connect(t, testdb.URL(t))
	const write = `explain (analyze, wal) select justpg.redis_run('{append}', '{-1}', '{2}', '{2}', '{n,x}', '{-1}', '{n}')`
	// For logical decoding, PostgreSQL logs each subtransaction.
	least := testdb.Value[string](t, conn, "select case current_setting('wal_level') when 'logical' then 'records=1' else '' end")
	records := regexp.MustCompile(`records=\d+`)
	// The first calls also read the catalogs, which may be logged.
	for calls := 0; ; calls++ {
		rows, _ := conn.Query(t.Context(), write)
		plan := strings.Join(testdb.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(t), "\n")
		if calls > 0 && records.FindString(plan) == least {
			return
		} else if calls == 10 {
			t.Fatal(plan)
		}
	}
}

// Pipelines are worked out in memory, while lone commands lock their own keys.
func TestPipelinesAndLoneCommandsLoseNoWrite(t *testing.T) {
	t.Parallel()
	twoServers(t, func(t *testing.T, clients [2]*goredis.Client) {
		const rounds, together = 20, 5
		callers, ctx := errgroup.WithContext(t.Context())
		for caller := range 4 {
			callers.Go(func() error {
				for round := range rounds {
					var via goredis.Cmdable = clients[caller%2]
					pipe, key := via.Pipeline(), strconv.Itoa(round)
					if caller >= 2 {
						via = pipe
					}
					for range together {
						via.Incr(ctx, "n"+key)
						via.HIncrBy(ctx, "h"+key, "n", 1)
						via.RPush(ctx, "l"+key, caller)
					}
					if _, err := pipe.Exec(ctx); err != nil {
						return err
					}
				}
				return nil
			})
		}
		testdb.Check(t, callers.Wait())
		for round := range rounds {
			ctx, c, key := t.Context(), clients[0], strconv.Itoa(round)
			testdb.Equal(t, []any{c.Get(ctx, "n"+key).Val(), c.HGet(ctx, "h"+key, "n").Val(), len(c.LRange(ctx, "l"+key, 0, -1).Val())},
				[]any{"20", "20", 4 * together})
		}
	})
}
