package driver_test

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleLocks_Do() {
	db := testdb.Example()
	defer db.Close()

	err := db.Locks.Do(context.Background(), "report", 30*time.Second, func(ctx context.Context, lock *driver.Lock) error {
		_, acquired, err := db.Locks.TryAcquire(ctx, "report", time.Second)
		fmt.Println("token:", lock.Token, "second holder:", acquired, err)

		return pgx.BeginFunc(ctx, db.Pool(), func(tx pgx.Tx) error {
			// The transaction commits only if nobody has taken the lock over.
			return db.WithTx(tx).Locks.Fence(ctx, lock)
		})
	})
	fmt.Println(err)
	// Output:
	// token: 1 second holder: false <nil>
	// <nil>
}
