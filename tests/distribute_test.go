package tests

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/justpg/justpg/internal/schema"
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

// A form does its function's job in another way, so whoever changes the function must look at the form.
// The checksums are edited by hand, to say that somebody has.
func TestDistributedFormsWereReviewed(t *testing.T) {
	t.Parallel()
	const path = "testdata/citus_forms.txt"
	parts := strings.Split(testdb.Must(schema.Script())(t), "$forms$")
	forms, plain := parts[1], parts[0]+parts[2]

	// The form of the first is marker_hides.sql, and of the second _citus_read_keys.
	names := []string{"_markers_against", "_live_entries"}
	for _, match := range regexp.MustCompile(`create or replace \w+ justpg\.(\w+)`).FindAllStringSubmatch(forms, -1) {
		names = append(names, match[1])
	}
	for _, match := range regexp.MustCompile(`(?m)^  \('(\w+)'(?:::name)?, \$\$$`).FindAllStringSubmatch(plain, -1) {
		names = append(names, match[1]) // It has a prologue.
	}
	slices.Sort(names)

	var current []string
	for _, name := range slices.Compact(names) {
		definition := regexp.MustCompile(`(?s)create or replace (function justpg\.` + name + `\(.*?\$\$;|view justpg\.` + name + `\s.*?;\n)`)
		if overloads := definition.FindAllString(plain, -1); overloads != nil {
			current = append(current, fmt.Sprintf("%s %.6x", name, sha256.Sum256([]byte(strings.Join(overloads, "")))))
		}
	}
	reviewed := strings.Split(strings.TrimSpace(string(testdb.Must(os.ReadFile(path))(t))), "\n")
	if diff := cmp.Diff(reviewed, current); diff != "" {
		t.Fatalf("these have changed. Bring their forms or prologues in sql/functions/citus into line, then put the + lines in tests/%s:\n%s", path, diff)
	}
}
