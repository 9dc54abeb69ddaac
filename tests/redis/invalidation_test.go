package redis

import (
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/internal/testdb"
)

// Each command has read its entry, and waits to write it, when the invalidation commits.
func TestAnInvalidationDuringAWriteIsNotLost(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	ctx, runner, blocker, other := t.Context(), testdb.Connect(t, url), testdb.Connect(t, url), testdb.Connect(t, url)
	for _, invalidate := range []string{"cache_invalidate('tag')", "cache_delete_prefix('ol')", "cache_delete('old')"} {
		for _, command := range []string{"rename old new", "renamenx old new", "incr old", "incrbyfloat old 0.5", "append old 0",
			"setrange old 1 0", "expire old 100", "getex old ex 100", "persist old"} {
			testdb.Exec(t, other, "select justpg.cache_set('old', '1', tags => '{tag}')")
			blocking := testdb.Must(blocker.Begin(ctx))(t)
			testdb.Exec(t, blocking, "lock justpg._cache in share mode")

			words := strings.Fields(command)
			var running errgroup.Group
			running.Go(func() error {
				_, err := runner.Exec(ctx, `select justpg.redis_run(array[$1::text], '{-1}', '{2}', array[$2::integer], $3::text[]::bytea[], '{}', '{}')`,
					words[0], len(words)-1, words[1:])
				return err
			})
			testdb.Eventually(t, command+" waits", func() bool {
				return testdb.Value[bool](t, other, "select pg_blocking_pids($1) <> '{}'", runner.PgConn().PID())
			})
			testdb.Exec(t, other, "select justpg."+invalidate)
			testdb.Check(t, blocking.Rollback(ctx))
			testdb.Check(t, running.Wait())

			if testdb.Value[bool](t, other, "select coalesce(justpg.cache_get('old'), justpg.cache_get('new')) is not null") {
				t.Fatalf("the value outlived %s during %s", invalidate, command)
			}
		}
	}
}

// The DEL found no key, so it came first. Its marker must not hide the key that was made while it committed.
func TestADeleteOfNothingSparesTheKeyThatWaitedForIt(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	ctx, runner, deleter := t.Context(), testdb.Connect(t, url), testdb.Connect(t, url)
	const run = `select justpg.redis_run(array[$1::text], '{-1}', '{2}', array[cardinality($2::text[])], $2::text[]::bytea[], '{-1}', ($2::text[])[1:1]::bytea[])`
	for _, command := range []string{"incr a", "set b v nx", "append c v", "rpush d v"} {
		words := strings.Fields(command)
		deleting := testdb.Must(deleter.Begin(ctx))(t)
		testdb.Equal(t, string(testdb.Value[[]byte](t, deleting, run, "del", words[1:2])), ":0\r\n")
		var running errgroup.Group
		running.Go(func() error {
			_, err := runner.Exec(ctx, run, words[0], words[1:])
			return err
		})
		testdb.Eventually(t, command+" waits", func() bool {
			return testdb.Value[bool](t, deleting, "select pg_blocking_pids($1) <> '{}'", runner.PgConn().PID())
		})
		testdb.Check(t, deleting.Commit(ctx))
		testdb.Check(t, running.Wait())
		if testdb.Value[bool](t, deleter, "select justpg.key_type($1, -1) is null", words[1]) {
			t.Errorf("%s was lost", command)
		}
	}
}
