package redis

import (
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

// The second HSET runs ahead of the EXPIRE. Whether the key's time ran out before or after that, its field must be there.
func TestAKeyDoesNotExpireBetweenReorderedCommands(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	c := dial(t, serve(t, db))
	c.expect("hset h old 1", ":1")
	c.expect("pexpire h 500", ":1")
	blocking := testdb.Must(db.Pool().Begin(t.Context()))(t)
	testdb.Exec(t, blocking, "lock justpg._members in share mode")

	pipeline := [][]string{{"expire", "h", "100"}, {"hset", "h", "last", "1"}}
	for range 10 {
		pipeline = append([][]string{{"hset", "h", "first", "1"}}, pipeline...)
	}
	c.send(pipeline...)
	awaitLockWait(t, db)
	testdb.Eventually(t, "the key's time runs out", func() bool {
		return testdb.Value[bool](t, db.Pool(), "select justpg.key_type('h') is null")
	})
	testdb.Check(t, blocking.Rollback(t.Context()))
	for range pipeline {
		testdb.Equal(t, c.read().kind, ':')
	}
	c.expect("hget h last", `"1"`)
}
