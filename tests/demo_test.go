package tests

import (
	"strings"
	"testing"

	"github.com/justpg/justpg/internal/demo"
	"github.com/justpg/justpg/internal/testdb"
)

func TestDemoShowsWhatHappened(t *testing.T) {
	t.Parallel()
	url := ownedDatabase(t)
	for range 2 {
		var output strings.Builder
		testdb.Check(t, demo.Run(t.Context(), url, &output))
		for _, line := range []string{
			"user:42 is {ID:42 Visits:3}", "received 200 different messages", "ran 200 jobs", "5 were allowed", `{"cart": 2, "theme": "dark"}`,
			"committed:   rows 1, old value still cached false, messages 1, jobs 1",
			"rolled back: rows 0, old value still cached true, messages 0, jobs 0",
		} {
			if !strings.Contains(output.String(), line) {
				t.Fatalf("%q is not in:\n%s", line, &output)
			}
		}
	}
	testdb.Equal(t, psql(t, url, "select tablename from pg_tables where schemaname = 'public'"), "")
}
