package cutover_test

import (
	"context"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/justpg/justpg/driver/cutover"
	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// oldCache stands for the program's wrapper around its Redis client.
type oldCache map[string][]byte

func (c oldCache) Get(_ context.Context, key string) ([]byte, bool, error) {
	value, found := c[key]
	return value, found, nil
}

func (c oldCache) Set(_ context.Context, key string, value []byte, _ time.Duration) error {
	c[key] = value
	return nil
}

func (c oldCache) Delete(_ context.Context, key string) error {
	delete(c, key)
	return nil
}

func Example() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()

	cache, err := cutover.New(oldCache{"from before": []byte("a")}, db.Cache, cutover.Config{CompareEvery: 1})
	if err != nil {
		log.Panic(err)
	}
	if err := cache.Set(ctx, "from since", []byte("b"), time.Hour); err != nil {
		log.Panic(err)
	}

	for phase := cutover.ReadRedis; phase <= cutover.Removed; phase++ {
		if err := cache.SetPhase(phase); err != nil {
			log.Panic(err)
		}
		before, _, _ := cache.Get(ctx, "from before")
		since, _, _ := cache.Get(ctx, "from since")
		stats := cache.ResetStats()
		fmt.Printf("%v: %q %q, hit rate %.1f, %d mismatches\n", phase, before, since, stats.Postgres.HitRate(), stats.Mismatches)
	}
	// Output:
	// read-redis: "a" "b", hit rate 0.5, 0 mismatches
	// read-postgres: "a" "b", hit rate 0.5, 0 mismatches
	// postgres-only: "" "b", hit rate 0.5, 0 mismatches
	// removed: "" "b", hit rate 0.5, 0 mismatches
}
