package driver_test

import (
	"context"
	"fmt"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleStreams_Follow() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()

	for _, status := range []string{"placed", "paid", "shipped"} {
		if err := db.Streams.Append(ctx, "order:42", status); err != nil {
			panic(err)
		}
	}

	// To resume after a restart, store entry.Seq and pass it in place of Oldest.
	for entry, err := range db.Streams.Follow(ctx, "order:42", driver.Oldest) {
		if err != nil {
			panic(err)
		}
		fmt.Println(string(entry.Payload))
		if string(entry.Payload) == `"shipped"` {
			break
		}
	}
	// Output:
	// "placed"
	// "paid"
	// "shipped"
}

func ExampleStreams_Consume() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	db := testdb.Example()
	defer db.Close()

	if err := db.Streams.Append(ctx, "orders", map[string]int{"id": 42}); err != nil {
		panic(err)
	}

	err := db.Streams.Consume(ctx, "orders", "billing", driver.ConsumerConfig{},
		func(_ context.Context, entry driver.StreamEntry) error {
			fmt.Printf("attempt %d: %s\n", entry.Attempt, entry.Payload)
			stop()
			return nil
		})
	if err != nil {
		panic(err)
	}
	// Output: attempt 1: {"id": 42}
}
