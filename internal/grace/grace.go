// Package grace gives work that should not be cut off some time to finish after its caller has left.
package grace

import (
	"context"
	"time"
)

// After returns a context that ends period later than parent.
func After(parent context.Context, period time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(period, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}
