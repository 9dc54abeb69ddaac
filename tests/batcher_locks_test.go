package tests

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func TestManyCallsForOneLockedKeyAreSetAsideTogether(t *testing.T) {
	t.Parallel()
	const calls = 1000
	counter, url := newStatementCounter(), testdb.URL(t)
	db, holder := testdb.Open(t, url, driver.WithObserver(counter)), beginOn(t, url, pgx.ReadCommitted)
	testdb.Exec(t, holder, "select justpg.cache_incr('held', 0)")
	var others sync.WaitGroup
	others.Add(calls / 50)
	var statements int
	inParallel(t, calls+1, func(i int) error {
		key := "held"
		if i == calls {
			others.Wait()
			statements, _ = counter.sent("cache_incr")
			return holder.Commit(t.Context())
		} else if i%50 == 0 {
			defer others.Done()
			key = fmt.Sprint("free", i)
		}
		_, err := db.Cache.Incr(t.Context(), key, 1, time.Hour)
		return err
	})
	testdb.Equal(t, cached(t, db, "held"), "980")
	if statements > calls/5 {
		t.Fatalf("the calls for other keys waited for %d statements", statements)
	}
}
