package redis

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/driver/cutover"
	"github.com/justpg/justpg/internal/testdb"
)

type oldCache struct{ client *goredis.Client }

func (c oldCache) Get(ctx context.Context, key string) ([]byte, bool, error) {
	value, err := c.client.Get(ctx, key).Bytes()
	if errors.Is(err, goredis.Nil) {
		return nil, false, nil
	}
	return value, err == nil, err
}

func (c oldCache) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return c.client.Set(ctx, key, value, ttl).Err()
}

func (c oldCache) Delete(ctx context.Context, key string) error { return c.client.Del(ctx, key).Err() }

func TestCutoverNeverServesAnOldValue(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), oldCache{goRedis(t, goredis.Options{Addr: realRedis(t)})}
	cache := testdb.Must(cutover.New(old, testdb.New(t).Cache, cutover.Config{CompareEvery: 1}))(t)
	random, model := rand.New(rand.NewPCG(*seed, 0)), map[string]string{}
	for step := range 600 {
		switch key := strconv.Itoa(random.IntN(4)); random.IntN(6) {
		case 0:
			testdb.Check(t, cache.SetPhase(cutover.Phase(random.IntN(3))))
		case 1:
			model[key] = strconv.Itoa(step)
			testdb.Check(t, cache.Set(ctx, key, []byte(model[key]), time.Hour))
		case 2:
			delete(model, key)
			testdb.Check(t, cache.Delete(ctx, key))
		default:
			value, found, err := cache.Get(ctx, key)
			testdb.Check(t, err)
			// Only Redis can miss: it was not filled while justpg alone was written.
			if found || cache.Phase() != cutover.ReadRedis {
				testdb.Equal(t, string(value), model[key])
			}
		}
	}

	testdb.Check(t, cache.SetPhase(cutover.ReadRedis))
	var writers errgroup.Group
	for writer := range 40 {
		writers.Go(func() error {
			err := cache.Set(ctx, "contended", []byte(strconv.Itoa(writer)), 0)
			_, _, readErr := cache.Get(ctx, "contended")
			return errors.Join(err, readErr)
		})
	}
	testdb.Check(t, writers.Wait())
	stats := cache.Stats()
	if stats.Mismatches != 0 || stats.Compared == 0 || stats.Redis.Reads.Mean() <= 0 || stats.Postgres.Writes.Max <= 0 {
		t.Fatalf("%+v", stats)
	}
}

func TestCutoverReportsWhatGoesWrong(t *testing.T) {
	t.Parallel()
	ctx, old := t.Context(), oldCache{goRedis(t, goredis.Options{Addr: realRedis(t)})}
	var mismatched []string
	cache := testdb.Must(cutover.New(old, testdb.New(t).Cache,
		cutover.Config{CompareEvery: 1, OnMismatch: func(key string) { mismatched = append(mismatched, key) }}))(t)
	get := func() string {
		value, _, err := cache.Get(ctx, "k")
		testdb.Check(t, err)
		return string(value)
	}
	testdb.Check(t, cache.Set(ctx, "k", []byte("both"), 0))
	testdb.Check(t, old.Set(ctx, "k", []byte("behind its back"), 0))
	testdb.Equal(t, get(), "behind its back")
	testdb.Equal(t, mismatched, []string{"k"})

	testdb.Check(t, old.client.Close())
	var phase cutover.Phase
	testdb.Check(t, phase.UnmarshalText([]byte(" Read-Postgres\n")))
	testdb.Check(t, cache.SetPhase(phase))
	testdb.Equal(t, get(), "both")
	testdb.Equal(t, errors.Is(cache.Delete(ctx, "k"), goredis.ErrClosed), true)
	testdb.Check(t, cache.SetPhase(cutover.PostgresOnly))
	testdb.Check(t, cache.Set(ctx, "k", []byte("new"), 0))
	testdb.Equal(t, cache.ResetStats().Redis.Errors, 3)

	testdb.Check(t, cache.SetPhase(cutover.Removed))
	testdb.Check(t, cache.Set(ctx, "k", []byte("last"), 0))
	testdb.Equal(t, get(), "last")
	testdb.Equal(t, cache.Stats().Redis, cutover.SideStats{})
	testdb.Equal(t, errors.Is(cache.SetPhase(cutover.ReadRedis), driver.ErrInvalid), true)
}

func TestOnMismatchCanRepairTheKey(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	old := oldCache{goRedis(t, goredis.Options{Addr: realRedis(t)})}
	var cache *cutover.Cache
	cache = testdb.Must(cutover.New(old, testdb.New(t).Cache,
		cutover.Config{CompareEvery: 1, OnMismatch: func(key string) { testdb.Check(t, cache.Delete(ctx, key)) }}))(t)
	testdb.Check(t, cache.Set(ctx, "k", []byte("both"), 0))
	testdb.Check(t, old.Set(ctx, "k", []byte("behind its back"), 0))
	for _, want := range []bool{true, false} {
		_, found, err := cache.Get(ctx, "k")
		testdb.Check(t, err)
		testdb.Equal(t, found, want)
	}
}
