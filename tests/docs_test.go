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
	pythonBlock  = regexp.MustCompile("(?ms)^```python\n(.*?)^```")
	printed      = regexp.MustCompile(`(?m)# prints: (.*)$`)
	relativeLink = regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
)

func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, path := range append(testdb.Must(filepath.Glob("../docs/*.md"))(t), "../README.md") {
		pages[path] = string(testdb.Must(os.ReadFile(path))(t))
	}
	return pages
}

// joinMatches gives what pattern captures in text, each followed by end.
func joinMatches(pattern *regexp.Regexp, text, end string) string {
	var joined strings.Builder
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		joined.WriteString(match[1] + end)
	}
	return joined.String()
}

// A page's SQL runs first, and then its Python, which must print what its comments say.
func TestManualsExamplesRun(t *testing.T) {
	t.Parallel()
	for path, page := range manualPages(t) {
		script, program := joinMatches(sqlBlock, page, ""), joinMatches(pythonBlock, page, "")
		if script+program == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			url := testdb.URL(t)
			if psql(t, url, script); program != "" {
				env := []string{"DATABASE_URL=" + url, "PYTHONPATH=/usr/lib/python3/dist-packages"} // Debian's psycopg.
				testdb.Equal(t, runIn(t, ".", env, "python3", "-c", program), joinMatches(printed, program, "\n"))
			}
		})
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
