package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/justpg/justpg/driver"
)

// The wide rows leave the usual sizes, to find the gaps that the other rows would not show.
var _ = register(wideRow("10B", 10, 1), wideRow("10B-skewed", 10, 8), wideRow("10KB", 10<<10, 1), wideRow("1MB", 1<<20, 1))

// wideRow picks keys uniformly at skew 1. At 8, half the calls go to one key in 256.
func wideRow(name string, size int, skew float64) row {
	r := row{name: "wide-" + name, about: "get, set and publish from 1, 16 and 256 callers", unit: perSecond, onRequest: true}
	sideName := func(client, call string, callers int) string { return fmt.Sprintf("%s %s ×%d", client, call, callers) }
	each := func(visit func(call string, callers int)) {
		for _, call := range []string{"get", "set", "publish"} {
			for _, callers := range []int{1, 16, 256} {
				visit(call, callers)
			}
		}
	}
	each(func(call string, callers int) {
		r.targets = append(r.targets, target{sideName("justpg", call, callers), sideName("go-redis", call, callers), 1})
	})

	r.setup = func(e *env) (sides []side) {
		db, client := e.justpg(), e.goRedis(e.redis("--client-output-buffer-limit", "pubsub 0 0 0"), manyCallers)
		keys := e.scaled(min(100_000, 256<<20/size))
		value := make([]byte, size)
		for i := range value {
			value[i] = byte('a' + rand.IntN(26))
		}
		key := func(random *rand.Rand) string {
			return fmt.Sprint(int(float64(keys) * math.Pow(random.Float64(), skew)))
		}
		var serial atomic.Int64
		message := func() []byte { return append(fmt.Appendf(nil, "%010d", serial.Add(1)), value[10:]...) }
		for i := range keys {
			check(db.Cache.Set(e.ctx, fmt.Sprint(i), value, time.Hour))
			check(client.Set(e.ctx, fmt.Sprint(i), value, time.Hour).Err())
		}
		calls := map[string][2]work{
			"get": {
				func(ctx context.Context, r *rand.Rand) error { _, _, err := db.Cache.Get(ctx, key(r)); return err },
				func(ctx context.Context, r *rand.Rand) error { return client.Get(ctx, key(r)).Err() },
			},
			"set": {
				func(ctx context.Context, r *rand.Rand) error { return db.Cache.Set(ctx, key(r), value, time.Hour) },
				func(ctx context.Context, r *rand.Rand) error { return client.Set(ctx, key(r), value, time.Hour).Err() },
			},
			"publish": {
				func(ctx context.Context, _ *rand.Rand) error { return db.Events.Publish(ctx, "wide", message()) },
				func(ctx context.Context, _ *rand.Rand) error { return client.Publish(ctx, "wide", message()).Err() },
			},
		}
		ours, theirs := hearJustpg(e, e.justpg(driver.WithSubscriptionBuffer(1<<30)), "wide"), hearRedis(e, client, "wide")
		each(func(call string, callers int) {
			ourRate, theirRate := e.rate, e.rate
			if call == "publish" {
				ourRate, theirRate = ours.rate, theirs.rate
			}
			sides = append(sides, ourRate(sideName("justpg", call, callers), callers, calls[call][0]),
				theirRate(sideName("go-redis", call, callers), callers, calls[call][1]))
		})
		return sides
	}
	return r
}
