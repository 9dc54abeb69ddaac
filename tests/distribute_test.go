package tests

import (
	"strings"
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestDistributeNamesAMissingCitus(t *testing.T) {
	t.Parallel()
	_, err := testdb.Connect(t, testdb.URL(t)).Exec(t.Context(), "select justpg.distribute()")
	if err == nil || !strings.Contains(err.Error(), "needs the citus extension") {
		t.Fatal(err)
	}
}

// Needs no Citus, so that renaming a function, or changing its arguments, cannot leave its Citus form behind.
func TestDistributedFormsFitTheFunctionsTheyReplace(t *testing.T) {
	t.Parallel()
	conn := testdb.Connect(t, testdb.URL(t))
	testdb.Equal(t, testdb.Value[[]string](t, conn, `select array(select function_name::text from justpg._citus_prologues()
		where to_regproc('justpg.' || function_name) is null)`), []string{})

	testdb.Exec(t, conn, "create temporary table before as select oid from pg_proc")
	testdb.Exec(t, conn, testdb.Value[string](t, conn, "select split_part(prosrc, '$forms$', 2) from pg_proc where proname = '_citus_adapt'"))
	testdb.Equal(t, testdb.Value[[]string](t, conn, `select array(select proname::text from pg_proc
		where oid not in (table before) and proname !~ '^_citus_' order by 1)`), []string{"_health_workers", "_upkeep_orphans"})
}
