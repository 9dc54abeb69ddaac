package metrics_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/driver/metrics"
	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// scrape returns what Prometheus would read, after checking that it has each of lines.
func scrape(t *testing.T, collector prometheus.Collector, lines ...string) string {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(collector)
	response := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, line := range lines {
		if !strings.Contains(response.Body.String(), "\n"+line+"\n") {
			t.Fatalf("found no %s in:\n%s", line, response.Body)
		}
	}
	if problems := testdb.Must(testutil.GatherAndLint(registry))(t); len(problems) > 0 {
		t.Fatal(problems)
	}
	return response.Body.String()
}

func TestObserver(t *testing.T) {
	t.Parallel()
	ctx, observer := t.Context(), metrics.NewObserver()
	db := testdb.New(t, driver.WithObserver(observer))
	testdb.Check(t, db.Cache.Set(ctx, "there", []byte("v"), time.Hour))
	for _, key := range []string{"there", "there", "gone"} {
		_, _, err := db.Cache.Get(ctx, key)
		testdb.Check(t, err)
	}
	if _, err := db.Cache.Incr(ctx, "there", 1, 0); err == nil {
		t.Fatal("text was incremented")
	}

	outcomes := map[string]error{"fine": nil, "broken": driver.Permanent(errors.New("no")), "later": driver.Snooze(time.Hour)}
	worker := db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle("mail", driver.Typed(func(_ context.Context, _ *driver.Job, name string) error { return outcomes[name] }))
	for _, name := range []string{"fine", "fine", "broken", "later"} {
		testdb.Must(db.Jobs.Enqueue(ctx, "mail", name))(t)
	}
	testdb.Check(t, worker.Drain(ctx))

	scrape(t, observer,
		`justpg_cache_reads_total{result="hit"} 2`, `justpg_cache_reads_total{result="miss"} 1`,
		`justpg_call_duration_seconds_count{operation="cache_get_bytes"} 3`, `justpg_batch_size_sum{operation="cache_get_bytes"} 3`,
		`justpg_call_errors_total{operation="cache_incr"} 1`,
		`justpg_jobs_total{outcome="completed",queue="mail"} 2`, `justpg_jobs_total{outcome="failed",queue="mail"} 1`,
		`justpg_jobs_total{outcome="snoozed",queue="mail"} 1`, `justpg_job_duration_seconds_count{queue="mail"} 4`)
}

func TestDatabase(t *testing.T) {
	t.Parallel()
	db := testdb.New(t, driver.WithoutUpkeep())
	testdb.Must(db.Jobs.Enqueue(t.Context(), "a\"} 5\nb\\", 1))(t)
	testdb.Check(t, db.Streams.Append(t.Context(), "orders", 1))
	collector := metrics.NewDatabase(db)
	scrape(t, collector, `justpg_up 1`, `justpg_queue_ready{queue="a\"} 5\nb\\"} 1`, `justpg_stream_length{stream="orders"} 1`,
		`justpg_health_status{check="upkeep"} 1`, `justpg_health_status{check="outbox"} 0`, `justpg_upkeep_failing{task="keys"} 0`,
		`# TYPE justpg_table_writes_total counter`, `justpg_events_outbox_backlog 0`)

	db.Close()
	scrape(t, collector, `justpg_up 0`)
}

func TestLabelsAreBounded(t *testing.T) {
	t.Parallel()
	db, observer := testdb.New(t), metrics.NewObserver()
	testdb.Exec(t, db.Pool(), "select justpg.job_enqueue('tenant-' || n, '{}'), justpg.stream_append('tenant-' || n, '{}') from generate_series(1, 250) n")
	for n := range 250 {
		observer.Job(fmt.Sprint("tenant-\xff", n), "completed", time.Second)
	}
	collector := metrics.NewDatabase(db)
	text := scrape(t, collector, `justpg_queue_ready{queue="(other)"} 50`, `justpg_stream_length{stream="(other)"} 50`) +
		scrape(t, observer, `justpg_jobs_total{outcome="completed",queue="(other)"} 50`)
	testdb.Equal(t, []int{strings.Count(text, "\njustpg_queue_ready{"), strings.Count(text, "\njustpg_jobs_total{")}, []int{201, 201})

	// A newcomer takes no label from those that have one.
	testdb.Must(db.Jobs.Enqueue(t.Context(), "a newcomer", 1))(t)
	if text := scrape(t, collector, `justpg_queue_ready{queue="(other)"} 51`); strings.Contains(text, "newcomer") {
		t.Fatal("the 201st queue has a label")
	}
}

func ExampleNewDatabase() {
	db := testdb.Example()
	defer db.Close()
	_, _ = db.Jobs.Enqueue(context.Background(), "send-email", "a@example.com")

	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewDatabase(db))

	families, _ := registry.Gather()
	for _, family := range families {
		if metric := family.GetMetric()[0]; family.GetName() == "justpg_queue_ready" {
			fmt.Println(metric.GetLabel()[0].GetValue(), metric.GetGauge().GetValue())
		}
	}
	// Output: send-email 1
}
