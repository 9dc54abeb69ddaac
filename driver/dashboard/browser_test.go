package dashboard_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/justpg/justpg/internal/testdb"
)

// browser is a tab of headless Chromium. Its test fails on any console message, which is how a script's
// error, a missing file and a breach of the content policy all show.
type browser struct {
	ctx  context.Context
	base string
}

func openBrowser(t *testing.T, base string) browser {
	t.Helper()
	ctx, stopClock := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopChromium := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1280, 900), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() { closeTab(); stopChromium(); stopClock(); watching.Wait() })
	testdb.Check(t, chromedp.Do(ctx))

	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("console: %s (%s)", message.Text, message.URL)
			}
		}
	})
	watching.Go(func() {
		for dialog, err := range dialogs {
			if err == nil {
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: dialog.Type == "confirm"})
			}
		}
	})
	return browser{ctx, base}
}

func (b browser) visit(t *testing.T, path string) {
	t.Helper()
	b.load(t, chromedp.Navigate(b.base+path))
}

// follow clicks something that leads to a page, and waits for that page.
func (b browser) follow(t *testing.T, selector string) {
	t.Helper()
	b.load(t, chromedp.Click(chromedp.CSS(selector)))
}

func (b browser) load(t *testing.T, step chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 30*time.Second)
	defer cancel()
	if response := testdb.Must(chromedp.RunResponse(ctx, step))(t); response.Status != http.StatusOK {
		t.Fatalf("%s: %s", response.URL, b.evaluate(t, "document.body.innerText"))
	}
}

func (b browser) evaluate(t *testing.T, script string) string {
	t.Helper()
	return testdb.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")))(t)
}

// sees waits until an element holds text.
func (b browser) sees(t *testing.T, selector, text string) {
	t.Helper()
	testdb.Eventually(t, fmt.Sprintf("%s shows %q", selector, text), func() bool {
		return strings.Contains(b.evaluate(t, fmt.Sprintf("document.querySelector(%q)?.textContent", selector)), text)
	})
}

func TestInABrowser(t *testing.T) {
	t.Parallel()
	handler, owner := mounted(t)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	b := openBrowser(t, server.URL+"/admin/")

	t.Run("the overview is live", func(t *testing.T) {
		b.visit(t, "")
		b.sees(t, "main", "No queues yet")
		b.evaluate(t, "window.sameDocument = true")
		testdb.Exec(t, owner, `select justpg.job_enqueue('mail', jsonb_build_object('n', n), max_attempts => 1) from generate_series(1, 60) n;
			select justpg.job_enqueue('report', '{}', depends_on => '{2}');
			select justpg.job_fail(id, token, 'mailbox is full') from justpg.job_lease('mail')`)
		b.sees(t, "figure:nth-child(2) b", "59")
		b.sees(t, "main table", "mail")
		testdb.Equal(t, b.evaluate(t, "[window.sameDocument, document.querySelector('figure:nth-child(2) polyline').points.length > 1]"), "true,true")
	})

	t.Run("jobs are filtered and paged", func(t *testing.T) {
		b.follow(t, `#menu a[href="./jobs"]`)
		b.load(t, chromedp.SetValue(chromedp.CSS("select"), "mail"))
		b.follow(t, `.tabs a[href$="ready"]`)
		const ids = "[...document.querySelectorAll('#jobs td:first-child a')].map(a => a.textContent)"
		testdb.Equal(t, b.evaluate(t, ids+".length"), "50")
		b.follow(t, "a[rel=next]")
		testdb.Equal(t, b.evaluate(t, ids), "52,53,54,55,56,57,58,59,60")
	})

	t.Run("a job is redriven and cancelled", func(t *testing.T) {
		b.visit(t, "jobs?state=dead")
		b.follow(t, "#jobs a")
		b.sees(t, "#errors", "mailbox is full")
		b.follow(t, "button[value=redrive]")
		b.sees(t, ".notice", "will run again")
		b.sees(t, "#summary .badge", "ready")

		b.visit(t, "job?id=61")
		b.follow(t, "#parents a")
		b.sees(t, "#children", "61 waiting")
		b.follow(t, "button[value=cancel]")
		testdb.Equal(t, testdb.Value[string](t, owner, "select state from justpg.jobs where id = 2"), "cancelled")
	})

	t.Run("a queue is paused and resumed", func(t *testing.T) {
		const paused = "select paused from justpg.queues where queue = 'mail'"
		b.visit(t, "queues")
		b.follow(t, "button[value=pause]")
		testdb.Equal(t, testdb.Value[bool](t, owner, paused), true)
		b.follow(t, "button[value=resume]")
		testdb.Equal(t, testdb.Value[bool](t, owner, paused), false)
	})

	const markup = `"'><img src=x onerror=alert(1)>&amp;+%41`

	t.Run("users' text stays text", func(t *testing.T) {
		testdb.Exec(t, owner, "create table posts (id integer primary key)")
		testdb.Exec(t, owner, `select justpg.job_enqueue(m, to_jsonb(m), group_key => m, unique_key => m, max_attempts => 1),
			justpg.job_schedule(m, '@yearly', m), justpg.stream_append(m, '1'), justpg.stream_group_create(m, m),
			justpg.attach_notify('posts', m), justpg.cache_set(m, m, tags => array[m]) from (select $1::text) text (m)`, markup)
		testdb.Exec(t, owner, "select justpg.job_fail(id, token, $1) from justpg.job_lease($1)", markup)
		escaped := url.QueryEscape(markup)
		for _, path := range []string{"queues", "jobs?queue=" + escaped, "job?id=62", "schedules", "streams", "triggers", "cache?key=" + escaped, ""} {
			b.visit(t, path)
			b.sees(t, "#content", markup)
			testdb.Equal(t, b.evaluate(t, "document.querySelectorAll('main img').length"), "0")
		}
		b.visit(t, "queues")
		b.follow(t, "button[value=redrive-queue]")
		testdb.Equal(t, testdb.Value[string](t, owner, "select state from justpg.jobs where id = 62"), "ready")
	})

	t.Run("a key is looked up and deleted", func(t *testing.T) {
		b.visit(t, "cache")
		testdb.Check(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("input[name=key]"), markup)))
		b.follow(t, "button.primary")
		b.sees(t, "#value", markup)
		b.follow(t, "button[value=delete-key]")
		b.sees(t, "#content", "Not in the cache")
	})

	t.Run("a channel is tailed", func(t *testing.T) {
		b.visit(t, "channels?channel="+url.QueryEscape(markup))
		b.sees(t, "#tail-state", "listening")
		testdb.Exec(t, owner, "select justpg.publish($1, n::text) from generate_series(1, 300) n", markup)
		testdb.Exec(t, owner, "select justpg.publish($1, $1 || E'\\nsecond line')", markup)
		b.sees(t, "#tail li", markup+"\nsecond line")
		testdb.Equal(t, b.evaluate(t, "[document.querySelectorAll('#tail li').length, document.querySelectorAll('main img').length]"), "200,0")
	})

	t.Run("the theme switches and stays", func(t *testing.T) {
		const background = "getComputedStyle(document.body).backgroundColor"
		light := b.evaluate(t, background)
		testdb.Check(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS("#theme"))))
		b.visit(t, "health")
		if dark := b.evaluate(t, background); dark == light {
			t.Fatalf("both themes have the background %s", dark)
		}
	})
}
