package tests

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

var update = flag.Bool("update", false, "rewrite the generated files")

var (
	sqlBlock     = regexp.MustCompile("(?ms)^```sql\n(.*?)^```")
	relativeLink = regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
)

func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, path := range append(testdb.Must(filepath.Glob("../docs/*.md"))(t), "../README.md") {
		pages[path] = string(testdb.Must(os.ReadFile(path))(t))
	}
	return pages
}

func TestManualsSQLRuns(t *testing.T) {
	t.Parallel()
	for path, page := range manualPages(t) {
		var script strings.Builder
		for _, block := range sqlBlock.FindAllStringSubmatch(page, -1) {
			script.WriteString(block[1])
		}
		if script.Len() > 0 {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				psql(t, testdb.URL(t), script.String())
			})
		}
	}
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	for path, page := range manualPages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSQLReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	const path = "../docs/sql-reference.md"
	got := psql(t, testdb.URL(t), "", "--file", "../scripts/sql-reference.sql")
	if *update {
		testdb.Check(t, os.WriteFile(path, []byte(got), 0o644))
	}
	if got != string(testdb.Must(os.ReadFile(path))(t)) {
		t.Fatal("the reference is out of date; run make generate")
	}
}
