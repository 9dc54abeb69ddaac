package driver

import (
	"context"
	"log/slog"
	"time"
)

// An Option changes a default of [Open] or [New].
type Option func(*options)

type options struct {
	log                *slog.Logger
	observer           Observer
	listenerURL        string
	batching           bool
	relays             bool
	upkeep             bool
	subscriptionBuffer int
	jobMetadata        func(context.Context) map[string]string
	nearPrefixes       []string
	nearSize           int
}

func applyOptions(opts []Option) options {
	o := options{log: slog.Default(), batching: true, relays: true, upkeep: true, subscriptionBuffer: 16 << 20}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// WithLogger sets where background failures are reported. The default is [slog.Default].
func WithLogger(log *slog.Logger) Option { return func(o *options) { o.log = log } }

// WithListenerURL gives the listening and relaying connections their own URL. Use it to reach the
// server directly when the pool goes through a transaction pooler, where LISTEN does not work.
func WithListenerURL(url string) Option { return func(o *options) { o.listenerURL = url } }

// WithoutBatching sends every call as a statement of its own.
func WithoutBatching() Option { return func(o *options) { o.batching = false } }

// WithoutRelay leaves relaying to other programs.
func WithoutRelay() Option { return func(o *options) { o.relays = false } }

// WithoutUpkeep leaves justpg.maintain() to other programs or to pg_cron.
func WithoutUpkeep() Option { return func(o *options) { o.upkeep = false } }

// WithSubscriptionBuffer sets how many bytes of unread messages each subscription holds before it
// drops newer ones and reports a gap. The default is 16 MiB.
func WithSubscriptionBuffer(bytes int) Option {
	return func(o *options) { o.subscriptionBuffer = bytes }
}

// WithNearCache keeps up to maxBytes of the cache entries whose keys start with one of prefixes in
// this process. Writes from anywhere evict them, a moment after they commit.
func WithNearCache(maxBytes int, prefixes ...string) Option {
	return func(o *options) { o.nearSize, o.nearPrefixes = maxBytes, prefixes }
}

// An Observer is told what the driver does. Its methods must be quick and safe for concurrent use.
// An operation is the name of an SQL function.
type Observer interface {
	// Call reports a finished call of a kind that can be merged, with the time that its caller waited.
	Call(operation string, took time.Duration, err error)
	// Batch reports how many calls one statement carried.
	Batch(operation string, size int)
	// CacheRead reports a hit or a miss.
	CacheRead(hit bool)
	// Job reports how long a worker's handler ran, and whether its attempt was "completed", "failed",
	// "snoozed", or "interrupted" by a cancel, a lost lease or the worker's stopping.
	Job(queue, outcome string, took time.Duration)
}

// WithObserver sets the observer, such as the collector of package metrics.
func WithObserver(observer Observer) Option { return func(o *options) { o.observer = observer } }
