package driver_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleCache() {
	ctx, db := context.Background(), testdb.Example() // In a program: driver.Open(ctx, url).
	defer db.Close()

	if err := db.Cache.Set(ctx, "greeting", []byte("hello"), time.Minute); err != nil {
		log.Panic(err)
	}
	value, found, err := db.Cache.Get(ctx, "greeting")
	fmt.Println(string(value), found, err)
	// Output: hello true <nil>
}

func ExampleFetch() {
	ctx, db := context.Background(), testdb.Example()
	defer db.Close()

	type Product struct{ Name string }
	load := func(context.Context) (Product, error) {
		fmt.Println("loading")
		return Product{Name: "Teapot"}, nil
	}
	for range 2 {
		fmt.Println(driver.Fetch(ctx, db.Cache, "product:7", time.Hour, load, "products"))
	}
	// Output:
	// loading
	// {Teapot} <nil>
	// {Teapot} <nil>
}

func ExampleDB_WithTx() {
	ctx, db := context.Background(), testdb.Example()
	defer db.Close()

	orders, err := db.Events.Subscribe(ctx, "orders")
	if err != nil {
		log.Panic(err)
	}
	defer orders.Close()

	// The message goes out when the transaction commits, and not at all if it rolls back.
	err = pgx.BeginFunc(ctx, db.Pool(), func(tx pgx.Tx) error {
		return db.WithTx(tx).Events.PublishJSON(ctx, "orders", map[string]int{"id": 1})
	})
	if err != nil {
		log.Panic(err)
	}
	message, err := orders.Receive(ctx)
	fmt.Println(string(message.Payload), err)
	// Output: {"id":1} <nil>
}
