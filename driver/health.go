package driver

import "context"

// A Stat is one row of the view justpg.stats.
type Stat struct {
	// Kind is "database", "events", "cache", "table", "queue", "stream" or "upkeep".
	Kind string `json:"kind"`
	// Name is the table, queue, stream or upkeep task, and empty for the other kinds.
	Name   string  `json:"name"`
	Metric string  `json:"metric"`
	Value  float64 `json:"value"`
}

// Stats returns justpg's current figures. It stays cheap with millions of rows.
func (db *DB) Stats(ctx context.Context) ([]Stat, error) {
	return queryAll(ctx, db.scope, func(s *Stat) []any { return []any{&s.Kind, &s.Name, &s.Metric, &s.Value} },
		"select kind, name, metric, value from justpg.stats")
}

// The statuses of a [Finding].
const (
	StatusOK   = "ok"
	StatusWarn = "warn"
	StatusFail = "fail"
)

// A Finding is one row of justpg.health().
type Finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Advice says what to do, and is empty when the status is ok.
	Advice string `json:"advice"`
}

// Health checks justpg and the server, and returns the findings, worst first.
func (db *DB) Health(ctx context.Context) ([]Finding, error) {
	return queryAll(ctx, db.scope, func(f *Finding) []any { return []any{&f.Check, &f.Status, &f.Detail, &f.Advice} },
		`select check_name, status, detail, coalesce(advice, '') from justpg.health() with ordinality
		 order by array_position(array['fail', 'warn', 'ok'], status), ordinality`)
}
