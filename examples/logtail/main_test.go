package main

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestAnInsertReachesTheBrowser(t *testing.T) {
	db := testdb.Open(t, testdb.Empty(t))
	server := httptest.NewServer(testdb.Must(setUp(t.Context(), db))(t))
	defer server.Close()
	response, err := (&http.Client{Timeout: 30 * time.Second}).Get(server.URL + "/events")
	testdb.Check(t, err)
	defer response.Body.Close()

	testdb.Exec(t, db.Pool(), "insert into logtail (message) values ('hello')")
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if strings.Contains(lines.Text(), `"message": "hello"`) {
			return
		}
	}
	t.Fatalf("the row never arrived: %v", lines.Err())
}
