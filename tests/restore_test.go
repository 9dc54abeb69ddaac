package tests

import (
	"fmt"
	"testing"

	"github.com/justpg/justpg/internal/pgserver"
	"github.com/justpg/justpg/internal/testdb"
)

// privateServer is a cluster of its own, with its own transaction ids.
func privateServer(t *testing.T, settings ...string) *pgserver.Local {
	server := testdb.Must(pgserver.StartLocal(t.Context(), settings...))(t)
	t.Cleanup(func() { testdb.Check(t, server.Stop()) })
	return server
}

func pgDump(t *testing.T, args ...string) string {
	return runIn(t, ".", nil, testdb.Must(pgserver.Binary("pg_dump"))(t), args...)
}

func TestDumpAndRestoreIntoAnotherCluster(t *testing.T) {
	t.Parallel()
	source := testdb.URL(t)
	// The source's transaction ids are in the other cluster's future.
	psql(t, source, "do $$ begin for i in 1..5000 loop perform pg_current_xact_id(); commit; end loop; end $$")
	runFixture(t, source, "every_feature")
	other := privateServer(t, "fsync=off")

	for i, flags := range [][]string{{}, {"--no-unlogged-table-data"}} {
		name := fmt.Sprint("restored", i)
		psql(t, other.URL, "create database "+name)
		url := pgserver.With(other.URL, "dbname", name)
		psql(t, url, pgDump(t, append(flags, "--no-owner", source)...))
		// A loader at REPEATABLE READ is told from transaction ids whether its snapshot is too old.
		runFixture(t, pgserver.With(url, "options", `-c default_transaction_isolation=repeatable\ read`), "every_feature_resume")
		testdb.Check(t, testdb.Open(t, url).Migrate(t.Context()))
	}
}

func TestPublicationOfAllTables(t *testing.T) {
	t.Parallel()
	server := privateServer(t, "fsync=off", "wal_level=logical", "wal_retrieve_retry_interval=50ms")
	db := testdb.Open(t, server.URL)
	psql(t, server.URL, "create publication everything for all tables; create database subscriber")
	testdb.Check(t, db.Migrate(t.Context()))
	db.Close()
	// A published table that has no replica identity refuses updates and deletes.
	testdb.Equal(t, psql(t, server.URL, `
		select relname from pg_class c
		where relnamespace = 'justpg'::regnamespace and relkind = 'r' and relpersistence = 'p' and relreplident = 'd'
		  and not exists (select from pg_index where indrelid = c.oid and indisprimary)`), "")
	runFixture(t, server.URL, "every_feature")

	subscriber := pgserver.With(server.URL, "dbname", "subscriber")
	psql(t, subscriber, pgDump(t, "--schema-only", "--no-publications", server.URL))
	// Within one server, a subscription cannot create its own slot.
	psql(t, server.URL, "select pg_create_logical_replication_slot('everything', 'pgoutput')")
	psql(t, subscriber, "create subscription everything connection '"+server.URL+"' publication everything with (create_slot = false)")
	primary, replica := testdb.Connect(t, server.URL), testdb.Connect(t, subscriber)
	testdb.Eventually(t, "the tables are copied", func() bool {
		return testdb.Value[bool](t, replica, "select every(srsubstate in ('s', 'r')) from pg_subscription_rel")
	})

	runFixture(t, server.URL, "every_feature_resume")
	const contents = `select array[(select string_agg(j::text, ',' order by id) from justpg.jobs j),
		(select string_agg(e::text, ',' order by seq) from justpg._stream_entries e),
		(select string_agg(m::text, ',' order by collection, place) from justpg._durable_members m)]::text`
	testdb.Eventually(t, "the subscriber has caught up", func() bool {
		return testdb.Value[string](t, replica, contents) == testdb.Value[string](t, primary, contents)
	})
}
