package driver

import (
	"cmp"
	"context"
	"math"
	"time"
)

// RateLimits counts hits against limits that all programs share. A server crash resets the counts.
//
// A rollback would refund a hit, which is wrong for login attempts. So hits never join the
// transaction of [DB.WithTx], and need a second connection beside it, unless their name ends in InTx.
type RateLimits struct{ scope }

// An Algorithm says how a limit's allowance comes back.
type Algorithm string

const (
	// FixedWindow opens a window at the first hit, and gives everything back when it closes.
	FixedWindow Algorithm = "fixed"
	// SlidingWindow never allows more than Max in any Period.
	SlidingWindow Algorithm = "sliding"
	// TokenBucket allows a burst of Max, and refills evenly over Period.
	TokenBucket Algorithm = "bucket"
)

// A Limit allows Max for each Period. A key has a separate count for each Period and Algorithm.
type Limit struct {
	Max       int64
	Period    time.Duration
	Algorithm Algorithm // FixedWindow if empty
}

func (l Limit) algorithm() string { return string(cmp.Or(l.Algorithm, FixedWindow)) }

// A Decision is the answer to a hit.
type Decision struct {
	Allowed   bool
	Remaining int64
	// RetryAfter is how long until the same hit would pass: 0 if it did, and [Never] if its cost is over Max.
	RetryAfter time.Duration
	// ResetAfter is how long until the whole allowance is back.
	ResetAfter time.Duration
}

// Never is the RetryAfter of a hit that no wait can make room for.
const Never time.Duration = math.MaxInt64

// A Hit is one of several that pass or fail together.
type Hit struct {
	Key   string
	Limit Limit
	Cost  int64 // 1 if zero
}

func decisionColumns(d *Decision) []any {
	return []any{&d.Allowed, &d.Remaining, (*int64)(&d.RetryAfter), (*int64)(&d.ResetAfter)}
}

// The waits come as nanoseconds, with Never for NULL.
const decisionNames = `allowed, remaining,
	case when allowed then 0 else coalesce((date_part('epoch', retry_after) * 1e9::float8)::bigint, 9223372036854775807) end,
	(date_part('epoch', reset_after) * 1e9::float8)::bigint`

var rateLimitHit = &operation[Decision]{
	one: "select " + decisionNames + " from justpg.rl_hit($1::text, $2::bigint, $3::interval, $4::bigint, $5::text)",
	many: "select " + decisionNames +
		" from justpg.rl_hit_many($1::text[], $2::bigint[], $3::interval[], $4::bigint[], $5::text[])",
	columns: decisionColumns,
	locks:   firstArgument,
}

// Hit uses one unit of key's allowance, if one is left. A denial is not an error, and uses nothing.
func (r RateLimits) Hit(ctx context.Context, key string, limit Limit) (Decision, error) {
	return r.HitN(ctx, key, limit, 1)
}

// HitN is [RateLimits.Hit] for cost units.
func (r RateLimits) HitN(ctx context.Context, key string, limit Limit, cost int64) (Decision, error) {
	return RateLimits{r.detached()}.HitInTx(ctx, key, limit, cost)
}

// HitInTx is [RateLimits.HitN] as part of the transaction of [DB.WithTx]: a rollback refunds the hit,
// and other hits on key wait until the transaction ends.
func (r RateLimits) HitInTx(ctx context.Context, key string, limit Limit, cost int64) (Decision, error) {
	return rateLimitHit.call(ctx, r.scope, key, limit.Max, limit.Period, cost, limit.algorithm())
}

// HitAll makes all the hits, or none if any would be denied. It returns the decision of the tightest
// limit and its index in hits: the one with the longest wait if denied, else the one with least left.
func (r RateLimits) HitAll(ctx context.Context, hits ...Hit) (decision Decision, tightest int, err error) {
	return RateLimits{r.detached()}.HitAllInTx(ctx, hits...)
}

// HitAllInTx is to [RateLimits.HitAll] what [RateLimits.HitInTx] is to [RateLimits.HitN].
func (r RateLimits) HitAllInTx(ctx context.Context, hits ...Hit) (decision Decision, tightest int, err error) {
	if len(hits) == 1 {
		// Alone, a hit can be merged with those of other callers.
		decision, err = r.HitInTx(ctx, hits[0].Key, hits[0].Limit, cmp.Or(hits[0].Cost, 1))
		return decision, 0, err
	}
	keys, algorithms := make([]string, len(hits)), make([]string, len(hits))
	maxes, costs := make([]int64, len(hits)), make([]int64, len(hits))
	periods := make([]time.Duration, len(hits))
	for i, h := range hits {
		keys[i], costs[i] = h.Key, cmp.Or(h.Cost, 1)
		maxes[i], periods[i], algorithms[i] = h.Limit.Max, h.Limit.Period, h.Limit.algorithm()
	}
	decision, err = queryOne(ctx, r.scope, func(d *Decision) []any { return append(decisionColumns(d), &tightest) },
		"select "+decisionNames+", tightest - 1"+
			" from justpg.rl_hit_all($1::text[], $2::bigint[], $3::interval[], $4::bigint[], $5::text[])",
		keys, maxes, periods, costs, algorithms)
	return decision, tightest, err
}

// Peek says whether a hit of cost would pass, and how much is left now. It uses nothing.
func (r RateLimits) Peek(ctx context.Context, key string, limit Limit, cost int64) (Decision, error) {
	return queryOne(ctx, r.scope, decisionColumns,
		"select "+decisionNames+" from justpg.rl_peek($1::text, $2::bigint, $3::interval, $4::bigint, $5::text)",
		key, limit.Max, limit.Period, cost, limit.algorithm())
}

// Reset gives key its whole allowance back under every limit, and says whether it had used any.
func (r RateLimits) Reset(ctx context.Context, key string) (bool, error) {
	return queryOne[bool](ctx, r.scope, nil, "select justpg.rl_reset($1::text)", key)
}
