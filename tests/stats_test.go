package tests

import (
	"math"
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestStatsCostDoesNotGrowWithRows(t *testing.T) {
	t.Parallel()
	conn := testdb.Connect(t, testdb.URL(t))
	testdb.Exec(t, conn, "alter table justpg._jobs set (autovacuum_enabled = off)")
	grow := func(thousands int) {
		testdb.Exec(t, conn, `select count(*) from generate_series(1, $1::integer) batch,
			lateral (select array_agg('big'::text) as queues, array_agg(batch || ':' || n) as keys,
			                array_agg(to_jsonb(rpad(batch || ':' || n, 200))) as payloads from generate_series(1, 1000) n) a,
			lateral justpg.job_enqueue_many(a.queues, a.payloads), lateral justpg.cache_set_many(a.keys, a.keys)`, thousands)
	}
	pagesRead := func() float64 {
		plans := testdb.Value[[]struct{ Plan map[string]any }](t, conn,
			"explain (analyze, buffers, format json) select (select count(*) from justpg.stats), (select count(*) from justpg.health())")
		return plans[0].Plan["Shared Hit Blocks"].(float64) + plans[0].Plan["Shared Read Blocks"].(float64)
	}
	for range 6 { // Its plans are made on empty tables.
		pagesRead()
	}
	grow(20)
	pagesRead()
	small := pagesRead()
	grow(80)
	if large := pagesRead(); large > 1.2*small {
		t.Errorf("read %.0f pages at 20,000 jobs, and %.0f at 100,000", small, large)
	}
	if ready := testdb.Value[float64](t, conn, "select ready::float8 from justpg.queue_stats()"); math.Abs(ready-100_000) > 20_000 {
		t.Errorf("100,000 jobs were estimated as %.0f", ready)
	}
}
