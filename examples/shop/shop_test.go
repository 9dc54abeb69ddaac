package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/justpg/justpg/internal/pgserver"
	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestShop(t *testing.T) {
	databaseURL := testdb.Empty(t)
	db := testdb.Open(t, databaseURL)
	testdb.Check(t, setUp(t.Context(), db))
	server := httptest.NewServer(newShop(db))
	defer server.Close()
	browser := server.Client()
	browser.Jar = testdb.Must(cookiejar.New(nil))(t)

	// expect gets path, or posts form to it.
	expect := func(path, form string, status int, text string) {
		t.Helper()
		var response *http.Response
		var err error
		if form == "" {
			response, err = browser.Get(server.URL + path)
		} else {
			response, err = browser.PostForm(server.URL+path, testdb.Must(url.ParseQuery(form))(t))
		}
		testdb.Check(t, err)
		defer response.Body.Close()
		if body := string(testdb.Must(io.ReadAll(response.Body))(t)); response.StatusCode != status || !strings.Contains(body, text) {
			t.Fatalf("%s: want %d with %q, got %d:\n%s", path, status, text, response.StatusCode, body)
		}
	}
	psql := func(sql string) {
		t.Helper()
		program := testdb.Must(pgserver.Binary("psql"))(t)
		if output, err := exec.CommandContext(t.Context(), program, "--no-psqlrc", "--command", sql, databaseURL).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}

	// The page comes from the cache: it outlives a write that skips triggers, but not an ordinary one.
	expect("/", "", http.StatusOK, "Price: 24.00")
	psql("alter table shop_products disable trigger user; update shop_products set price = 1")
	expect("/products/1", "", http.StatusOK, "Price: 24.00")
	psql("alter table shop_products enable trigger user; update shop_products set price = 19")
	expect("/products/1", "", http.StatusOK, "Price: 19.00")
	expect("/products/2", "", http.StatusNotFound, "")

	expect("/checkout", "product=1", http.StatusForbidden, "log in")
	expect("/login", "email=demo@example.com&password=wrong", http.StatusForbidden, "log in")
	expect("/login", "email=+Demo@example.com&password=teapot", http.StatusOK, "last order: none")
	expect("/checkout", "product=1", http.StatusOK, "last order: 1")

	// A checkout that fails at its commit leaves no order, no email and no mark on the session, yet is counted.
	psql("alter table shop_orders add constraint one_each unique (customer, product) deferrable initially deferred")
	expect("/checkout", "product=1", http.StatusInternalServerError, "")
	expect("/", "", http.StatusOK, "last order: 1")
	psql("alter table shop_orders drop constraint one_each")
	expect("/checkout", "product=1", http.StatusOK, "last order: 3")
	expect("/checkout", "product=1", http.StatusTooManyRequests, "")

	expect("/logout", "confirm=1", http.StatusOK, "Log in")
	testdb.Equal(t, len(testdb.Must(db.Sessions.List(t.Context(), demoEmail))(t)), 0)

	sent := make(chan receipt, 10)
	testdb.Check(t, newMailer(db, func(mail receipt) { sent <- mail }).Drain(t.Context()))
	close(sent)
	mailed := map[int64]string{}
	for mail := range sent {
		mailed[mail.Order] += mail.To
	}
	testdb.Equal(t, mailed, map[int64]string{1: demoEmail, 3: demoEmail})
	testdb.Equal(t, testdb.Value[[]int64](t, db.Pool(), "select array_agg(id order by id) from shop_orders"), []int64{1, 3})
}
