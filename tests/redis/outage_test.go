package redis

import (
	"testing"

	"github.com/justpg/justpg/internal/pgserver"
	"github.com/justpg/justpg/internal/testdb"
)

func TestThroughACrash(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := testdb.Must(pgserver.StartLocal(ctx, "fsync=off"))(t)
	t.Cleanup(func() { testdb.Check(t, server.Stop()) })
	db := testdb.Open(t, server.URL)
	testdb.Check(t, db.Migrate(ctx))
	address := serve(t, db)
	durable, cache, subscriber := dial(t, address), dial(t, address), dial(t, address)
	cache.expect("select 1", "+OK")
	for _, c := range []*client{durable, cache} {
		c.expect("set string v", "+OK")
		c.expect("zadd board 1 old", ":1")
	}
	subscriber.do("subscribe", "news")

	server.Crash()
	testdb.Equal(t, durable.do("get", "string").kind, '-')
	testdb.Equal(t, durable.do("incr", "counter").kind, '-')
	testdb.Equal(t, durable.do("watch", "string").kind, '-')

	testdb.Check(t, server.Start(ctx))
	testdb.Eventually(t, "service resumes", func() bool { return durable.do("get", "string").text == "v" })
	db.Pool().Reset() // From here on, no reply may be an error.
	durable.expect("zrange board 0 -1", `*["old"]`)
	durable.expect("multi", "+OK")
	durable.expect("exec", "_*")
	cache.expect("dbsize", ":0")
	cache.expect("zadd board 2 new", ":1")
	cache.expect("zrange board 0 -1", `*["new"]`)
	testdb.Equal(t, testdb.Value[int](t, db.Pool(), "select count(*) from justpg._cache_members"), 1)
	// Messages may have been missed, and closing is the only way to say so.
	subscriber.expectClosed()
}
