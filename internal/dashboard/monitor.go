package dashboard

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/justpg/justpg/driver"
)

const (
	fastRefresh = 1500 * time.Millisecond
	slowRefresh = 10 * time.Second
	chartSpan   = 15 * time.Minute
	// After this long with no page open, the charts start again and do not draw across the gap.
	longestGap = 3 * time.Minute
)

// monitor shares one reading of the figures between all viewers, and remembers enough of earlier ones
// to draw charts. It reads only when asked, so a dashboard that nobody has open costs nothing.
type monitor struct {
	db *driver.DB

	mu        sync.Mutex
	latest    reading
	readAt    time.Time
	checkedAt time.Time
}

// A reading's slices are replaced, never changed.
type reading struct {
	stats    figures
	findings []driver.Finding
	history  []sample
}

func (m *monitor) read(ctx context.Context, maxAge time.Duration) (reading, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.checkedAt) >= slowRefresh {
		findings, err := m.db.Health(ctx)
		if err != nil {
			return reading{}, err
		}
		m.latest.findings, m.checkedAt = findings, time.Now()
	}
	if time.Since(m.readAt) >= maxAge {
		stats, err := m.db.Stats(ctx)
		if err != nil {
			return reading{findings: m.latest.findings}, err // They may say why.
		}
		m.latest.history = slices.DeleteFunc(slices.Clone(m.latest.history), func(s sample) bool {
			return time.Since(s.at) > chartSpan || time.Since(m.readAt) > longestGap
		})
		m.readAt = time.Now()
		m.latest.stats, m.latest.history = stats, append(m.latest.history, sampleOf(m.readAt, stats))
	}
	return m.latest, nil
}

// forget makes the next page show what an action has just changed.
func (m *monitor) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.checkedAt = time.Time{}
}

func (r reading) problems() []driver.Finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f driver.Finding) bool { return f.Status == driver.StatusOK })
}
