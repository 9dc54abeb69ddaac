package driver

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A process reads its own writes, without waiting to hear of them from the server.

func (c Cache) wroteKeys(ctx context.Context, keys ...string) {
	near := c.core.near
	if near == nil {
		return
	}
	var stripes []uint32
	for _, key := range keys {
		if near.covers(key) {
			stripes = append(stripes, stripeOf(key))
		}
	}
	near.wrote(ctx, c.scope, stripes...)
}

func (c Cache) wroteTags(ctx context.Context, tags []string) {
	if near := c.core.near; near != nil {
		near.wrote(ctx, c.scope, stripesOf(tags)...)
	}
}

func (c Cache) wrotePrefix(ctx context.Context, prefix string) {
	near := c.core.near
	if near != nil && (near.covers(prefix) ||
		slices.ContainsFunc(c.core.nearPrefixes, func(watched string) bool { return strings.HasPrefix(watched, prefix) })) {
		near.wrote(ctx, c.scope, everyStripe)
	}
}

// wrote evicts the stripes. The driver does not see a caller's transaction commit, so what was
// written in one is read from the database until the server says that it has ended.
func (n *nearCache) wrote(ctx context.Context, s scope, stripes ...uint32) {
	for _, stripe := range stripes {
		n.evict(stripe)
	}
	if s.tx == nil || len(stripes) == 0 {
		return
	}
	id, err := queryOne[string](context.WithoutCancel(ctx), s, nil, "select pg_catalog.pg_current_xact_id()::text")
	if err != nil {
		return // The transaction has failed, and will write nothing.
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.open[id] == nil {
		n.open[id] = map[uint32]bool{}
	}
	for _, stripe := range stripes {
		if !n.open[id][stripe] {
			n.open[id][stripe] = true
			n.stripes[stripe].openWrites.Add(1)
		}
	}
}

func (n *nearCache) releaseEnded(s scope) {
	n.mu.Lock()
	ids := slices.Collect(maps.Keys(n.open))
	n.mu.Unlock()
	if len(ids) == 0 {
		return
	}
	ended, err := queryAll[string](n.core.ctx, s, nil,
		"select id from unnest($1::text[]) id where pg_visible_in_snapshot(id::xid8, pg_current_snapshot())", ids)
	if err != nil {
		return // They stay bypassed until the next try.
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range ended {
		for stripe := range n.open[id] {
			n.evict(stripe)
			n.stripes[stripe].openWrites.Add(-1)
		}
		delete(n.open, id)
	}
}
