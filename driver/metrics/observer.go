// Package metrics gives justpg's figures to Prometheus: an [Observer] has those of one program's
// driver, and a [Database] those of the database, which are the same from every program.
package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/justpg/justpg/driver"
)

// An Observer counts what a driver does. Give it to [driver.WithObserver], and register it.
// Several drivers may share one.
type Observer struct {
	calls, batches, jobTimes *prometheus.HistogramVec
	failures, reads, jobs    *prometheus.CounterVec
	hits, misses             prometheus.Counter
	queues                   boundedNames
}

var _ driver.Observer = (*Observer)(nil)

// NewObserver returns an Observer with all counts at zero.
func NewObserver() *Observer {
	histogram := func(name, help, label string, buckets []float64) *prometheus.HistogramVec {
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{label})
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	o := &Observer{
		calls:    histogram("justpg_call_duration_seconds", "How long callers waited.", "operation", prometheus.ExponentialBuckets(50e-6, 2.5, 13)),
		batches:  histogram("justpg_batch_size", "Calls that one statement carried.", "operation", prometheus.ExponentialBuckets(1, 2, 11)),
		jobTimes: histogram("justpg_job_duration_seconds", "How long handlers ran.", "queue", prometheus.ExponentialBuckets(1e-3, 4, 11)),
		failures: counter("justpg_call_errors_total", "Calls that failed, other than by their caller's cancelling.", "operation"),
		reads:    counter("justpg_cache_reads_total", "Cache reads, as hits and misses.", "result"),
		jobs:     counter("justpg_jobs_total", "Attempts that this program's workers finished.", "queue", "outcome"),
	}
	o.hits, o.misses = o.reads.WithLabelValues("hit"), o.reads.WithLabelValues("miss")
	return o
}

// Call implements [driver.Observer].
func (o *Observer) Call(operation string, took time.Duration, err error) {
	o.calls.WithLabelValues(operation).Observe(took.Seconds())
	if err != nil && !errors.Is(err, context.Canceled) {
		o.failures.WithLabelValues(operation).Inc()
	}
}

// Batch implements [driver.Observer].
func (o *Observer) Batch(operation string, size int) {
	o.batches.WithLabelValues(operation).Observe(float64(size))
}

// CacheRead implements [driver.Observer].
func (o *Observer) CacheRead(hit bool) {
	if hit {
		o.hits.Inc()
	} else {
		o.misses.Inc()
	}
}

// Job implements [driver.Observer].
func (o *Observer) Job(queue, outcome string, took time.Duration) {
	queue = o.queues.label(queue)
	o.jobs.WithLabelValues(queue, outcome).Inc()
	o.jobTimes.WithLabelValues(queue).Observe(took.Seconds())
}

func (o *Observer) collectors() []prometheus.Collector {
	return []prometheus.Collector{o.calls, o.batches, o.jobTimes, o.failures, o.reads, o.jobs}
}

// Describe implements [prometheus.Collector].
func (o *Observer) Describe(out chan<- *prometheus.Desc) {
	for _, c := range o.collectors() {
		c.Describe(out)
	}
}

// Collect implements [prometheus.Collector].
func (o *Observer) Collect(out chan<- prometheus.Metric) {
	for _, c := range o.collectors() {
		c.Collect(out)
	}
}
