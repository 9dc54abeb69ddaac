package cutover

import (
	"context"
	"sync"
	"time"
)

// Stats is what a [Cache] has seen since it was made or last reset.
type Stats struct {
	Phase           Phase
	Redis, Postgres SideStats
	// Compared counts the reads that found the key on both sides, and Mismatches those whose values differed.
	Compared, Mismatches int64
}

// SideStats is the calls made to one side.
type SideStats struct {
	Hits, Misses, Errors int64
	Reads, Writes        Latency
}

// HitRate is the share of successful reads that found their key, or 0 if there were none.
func (s SideStats) HitRate() float64 { return float64(s.Hits) / float64(max(s.Hits+s.Misses, 1)) }

// Latency is how long calls took.
type Latency struct {
	Calls      int64
	Total, Max time.Duration
}

// Mean is the time that a call took on average.
func (l Latency) Mean() time.Duration { return l.Total / time.Duration(max(l.Calls, 1)) }

func (l *Latency) add(took time.Duration) {
	l.Calls, l.Total, l.Max = l.Calls+1, l.Total+took, max(l.Max, took)
}

// Stats returns the figures so far.
func (c *Cache) Stats() Stats {
	return Stats{c.Phase(), c.old.snapshot(false), c.new.snapshot(false), c.compared.Load(), c.mismatches.Load()}
}

// ResetStats returns the figures so far, and starts them again from zero.
func (c *Cache) ResetStats() Stats {
	return Stats{c.Phase(), c.old.snapshot(true), c.new.snapshot(true), c.compared.Swap(0), c.mismatches.Swap(0)}
}

// A side is a cache whose calls are measured.
type side struct {
	store Old
	mu    sync.Mutex
	stats SideStats
}

func (s *side) snapshot(reset bool) SideStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	if reset {
		s.stats = SideStats{}
	}
	return stats
}

func (s *side) get(ctx context.Context, key string) (value []byte, found bool, err error) {
	start := time.Now()
	value, found, err = s.store.Get(ctx, key)
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats.Reads.add(took)
	switch {
	case err != nil:
		s.stats.Errors++
		return nil, false, err
	case found:
		s.stats.Hits++
	default:
		s.stats.Misses++
	}
	return value, found, nil
}

func (s *side) write(change func(Old) error) error {
	start := time.Now()
	err := change(s.store)
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats.Writes.add(took); err != nil {
		s.stats.Errors++
	}
	return err
}
