package driver_test

import (
	"context"
	"fmt"
	"time"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleRateLimits_Hit() {
	ctx, db := context.Background(), testdb.Example()
	defer db.Close()

	for range 3 {
		decision, err := db.RateLimits.Hit(ctx, "login:42", driver.Limit{Max: 2, Period: time.Hour})
		if err != nil {
			panic(err)
		}
		fmt.Println(decision.Allowed, decision.Remaining, decision.RetryAfter.Round(time.Hour))
	}
	// Output:
	// true 1 0s
	// true 0 0s
	// false 0 1h0m0s
}

func ExampleRateLimits_HitAll() {
	ctx, db := context.Background(), testdb.Example()
	defer db.Close()

	hits := []driver.Hit{
		{Key: "requests:acme", Limit: driver.Limit{Max: 60, Period: time.Minute}},
		{Key: "tokens:acme", Limit: driver.Limit{Max: 1000, Period: time.Hour, Algorithm: driver.TokenBucket}, Cost: 960},
	}
	for range 2 {
		decision, tightest, err := db.RateLimits.HitAll(ctx, hits...)
		if err != nil {
			panic(err)
		}
		fmt.Println(decision.Allowed, hits[tightest].Key)
	}
	// Output:
	// true tokens:acme
	// false tokens:acme
}
