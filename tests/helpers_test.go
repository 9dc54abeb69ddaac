package tests

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

// inParallel runs work(0) to work(n-1) at once, and fails the test with their errors.
func inParallel(t *testing.T, n int, work func(i int) error) {
	t.Helper()
	errs := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { errs[i] = work(i) })
	}
	running.Wait()
	testdb.Check(t, errors.Join(errs...))
}

// beginOn opens a transaction on a connection of its own.
func beginOn(t *testing.T, url string, level pgx.TxIsoLevel) pgx.Tx {
	t.Helper()
	return testdb.Must(testdb.Connect(t, url).BeginTx(context.Background(), pgx.TxOptions{IsoLevel: level}))(t)
}

// cached returns the value at key, or "miss".
func cached(t *testing.T, db *driver.DB, key string) string {
	t.Helper()
	value, found, err := db.Cache.Get(t.Context(), key)
	if testdb.Check(t, err); !found {
		return "miss"
	}
	return string(value)
}

// pagesTouched counts the pages of justpg's tables and indexes that sql touches. EXPLAIN would add the
// catalog's, which a backend reads again whenever other tests' DDL has emptied its caches.
func pagesTouched(t *testing.T, conn *pgx.Conn, sql string) int {
	t.Helper()
	const soFar = "select sum(pg_stat_get_xact_blocks_fetched(oid)) from pg_class where relnamespace = 'justpg'::regnamespace"
	testdb.Exec(t, conn, "begin")
	defer testdb.Exec(t, conn, "commit")
	before := testdb.Value[int](t, conn, soFar)
	testdb.Exec(t, conn, sql)
	return testdb.Value[int](t, conn, soFar) - before
}
