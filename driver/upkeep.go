package driver

import (
	"context"
	"errors"
	"time"
)

const upkeepEvery = time.Second

func (c *core) runUpkeep() {
	for sleep(c.ctx, upkeepEvery) {
		err := exec(c.ctx, scope{core: c}, "call justpg.maintain('1 second')")
		if err != nil && c.ctx.Err() == nil && !errors.Is(err, ErrNotInstalled) {
			c.log.Warn("justpg: upkeep failed", "error", err)
		}
	}
}

// sleep waits for d, and returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
