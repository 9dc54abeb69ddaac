package tests

import (
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestPlpgsqlCheck(t *testing.T) {
	t.Parallel()
	// A trigger function is checked against each table that it is attached to, or else against a stand-in.
	problems := psql(t, testdb.URL(t), `
		create extension plpgsql_check;
		create table stand_in (id integer primary key);
		select format('%s line %s: %s %s', p.oid::regprocedure, c.lineno, c.message, c.detail)
		from pg_proc p
		left join pg_trigger t on t.tgfoid = p.oid
		cross join plpgsql_check_function_tb(p.oid,
			case when p.prorettype = 'trigger'::regtype then coalesce(t.tgrelid, 'stand_in'::regclass) else 0 end,
			fatal_errors => false, other_warnings => false, extra_warnings => false) c
		where p.pronamespace = 'justpg'::regnamespace and p.prolang = (select oid from pg_language where lanname = 'plpgsql');`,
		"--command", "select justpg.cache_watch('so that its triggers exist')", "--file", "-")
	if problems != "\n" {
		t.Fatal(problems)
	}
}
