package metrics

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/justpg/justpg/driver"
)

// Less than Prometheus's default scrape_timeout, so that a database that hangs shows as down.
const scrapeTimeout = 8 * time.Second

var (
	upDesc     = prometheus.NewDesc("justpg_up", "Whether justpg.stats and justpg.health() could be read.", nil, nil)
	healthDesc = prometheus.NewDesc("justpg_health_status", "A check's worst finding: 0 is ok, 1 warn and 2 fail.", []string{"check"}, nil)
	severity   = map[string]float64{driver.StatusOK: 0, driver.StatusWarn: 1, driver.StatusFail: 2}
)

// A Database collects justpg.stats and justpg.health() at each scrape. "justpg serve" has one, so
// register your own only if you do not run that.
type Database struct {
	db              *driver.DB
	queues, streams boundedNames
}

// NewDatabase returns the collector for db.
func NewDatabase(db *driver.DB) *Database { return &Database{db: db} }

// Describe implements [prometheus.Collector]. It describes nothing, as the schema decides what there is.
func (*Database) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (d *Database) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	up := 1.0
	// Health comes first, since it can say why the figures cannot be read.
	for _, collect := range []func(context.Context, chan<- prometheus.Metric) error{d.collectHealth, d.collectStats} {
		if err := collect(ctx, out); err != nil {
			slog.Warn("justpg: collecting metrics failed", "error", err)
			up = 0
			break
		}
	}
	out <- prometheus.MustNewConstMetric(upDesc, prometheus.GaugeValue, up)
}

func (d *Database) collectHealth(ctx context.Context, out chan<- prometheus.Metric) error {
	findings, err := d.db.Health(ctx)
	worst := map[string]float64{}
	for _, f := range findings {
		worst[f.Check] = max(worst[f.Check], severity[f.Status])
	}
	for check, value := range worst {
		out <- prometheus.MustNewConstMetric(healthDesc, prometheus.GaugeValue, value, check)
	}
	return err
}

func (d *Database) collectStats(ctx context.Context, out chan<- prometheus.Metric) error {
	stats, err := d.db.Stats(ctx)
	type series struct{ kind, name, metric string }
	values := map[series]float64{}
	for _, s := range stats {
		switch s.Kind {
		case "queue":
			s.Name = d.queues.label(s.Name)
		case "stream":
			s.Name = d.streams.label(s.Name)
		}
		// Those that share a label add up, but for their waits.
		if key := (series{s.Kind, s.Name, s.Metric}); strings.HasSuffix(s.Metric, "_seconds") {
			values[key] = max(values[key], s.Value)
		} else {
			values[key] += s.Value
		}
	}
	for s, value := range values {
		var labels prometheus.Labels
		if s.kind == "upkeep" {
			labels = prometheus.Labels{"task": s.name}
		} else if s.name != "" {
			labels = prometheus.Labels{s.kind: s.name}
		}
		kind := prometheus.GaugeValue
		if strings.HasSuffix(s.metric, "_total") {
			kind = prometheus.CounterValue
		}
		help := "The " + s.kind + " metric " + s.metric + " of the view justpg.stats."
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("justpg_"+s.kind+"_"+s.metric, help, nil, labels), kind, value)
	}
	return err
}
