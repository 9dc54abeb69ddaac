// Package cutover moves a running program's cache from Redis to justpg, in phases that can be undone.
package cutover

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/keylock"
)

// Old is the cache that the program uses now. A miss is not an error, and a ttl of 0 never expires.
type Old interface {
	Get(ctx context.Context, key string) (value []byte, found bool, err error)
	Set(ctx context.Context, key string, value []byte, ttl time.Duration) error
	Delete(ctx context.Context, key string) error
}

// Config holds the settings that may be left out.
type Config struct {
	// Phase is the one to start in.
	Phase Phase
	// CompareEvery is how often a read in the first two phases asks both sides: once in this many.
	// The default is 10, and a negative number is never.
	CompareEvery int
	// OnMismatch, if set, is called with each key for which the two sides hold different values.
	// It may set or delete that key.
	OnMismatch func(key string)
}

// A Cache stands in for the old one. It is safe for concurrent use.
type Cache struct {
	config     Config
	old, new   side
	phase      atomic.Int32
	reads      atomic.Int64
	compared   atomic.Int64
	mismatches atomic.Int64
	keys       keylock.Set
}

// New returns a cache on both old and cache. old may be nil in the phase [Removed].
func New(old Old, cache driver.Cache, config Config) (*Cache, error) {
	if config.CompareEvery == 0 {
		config.CompareEvery = 10
	}
	c := &Cache{config: config, old: side{store: old}, new: side{store: justpg{cache}}}
	if err := c.SetPhase(config.Phase); err != nil {
		return nil, err
	}
	return c, nil
}

// Phase returns the current phase.
func (c *Cache) Phase() Phase { return Phase(c.phase.Load()) }

// SetPhase takes effect with the next call. It refuses to leave [Removed], since the old cache has missed writes.
func (c *Cache) SetPhase(phase Phase) error {
	for {
		switch current := c.Phase(); {
		case phase < ReadRedis || phase > Removed:
			return fmt.Errorf("%w: there is no %v", driver.ErrInvalid, phase)
		case phase != Removed && c.old.store == nil:
			return fmt.Errorf("%w: the phase %v needs the old cache", driver.ErrInvalid, phase)
		case phase != Removed && current == Removed:
			return fmt.Errorf("%w: the old cache has missed writes since it was removed; empty it and start again", driver.ErrInvalid)
		case c.phase.CompareAndSwap(int32(current), int32(phase)):
			return nil
		}
	}
}

// Get returns the value at key, from the side or sides that the phase reads.
func (c *Cache) Get(ctx context.Context, key string) (value []byte, found bool, err error) {
	phase := c.Phase()
	if phase >= PostgresOnly {
		return c.new.get(ctx, key)
	}
	mismatched := false
	// This runs after the key is unlocked, so that OnMismatch can write it.
	defer func() {
		if mismatched && c.config.OnMismatch != nil {
			c.config.OnMismatch(key)
		}
	}()
	first, second := &c.old, &c.new
	if phase == ReadPostgres {
		first, second = second, first
	}
	comparing := c.config.CompareEvery > 0 && c.reads.Add(1)%int64(c.config.CompareEvery) == 0
	if comparing {
		// A write that has reached only one side is no mismatch. A read does not wait for it.
		var unlock func()
		if unlock, comparing = c.keys.TryLock(key); comparing {
			defer unlock()
		}
	}

	value, found, err = first.get(ctx, key)
	if !found && phase == ReadPostgres {
		// What is found there is not copied: it could overwrite a newer write, and its ttl is unknown.
		if value, found, fallbackErr := second.get(ctx, key); fallbackErr == nil {
			return value, found, nil
		}
	} else if comparing {
		if other, otherFound, _ := second.get(ctx, key); found && otherFound {
			mismatched = c.differ(value, other)
		}
	}
	return value, found, err
}

func (c *Cache) differ(a, b []byte) bool {
	c.compared.Add(1)
	if bytes.Equal(a, b) {
		return false
	}
	c.mismatches.Add(1)
	return true
}

// Set stores value at key for ttl, or for ever if that is 0. While both sides are read or may soon be,
// it returns an error from either, since that side may now hold an old value.
func (c *Cache) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return c.write(ctx, key, func(store Old) error { return store.Set(ctx, key, value, ttl) })
}

// Delete removes key, and fails as [Cache.Set] does.
func (c *Cache) Delete(ctx context.Context, key string) error {
	return c.write(ctx, key, func(store Old) error { return store.Delete(ctx, key) })
}

func (c *Cache) write(ctx context.Context, key string, change func(Old) error) error {
	phase := c.Phase()
	if phase == Removed {
		return c.new.write(change)
	}
	// Two writes of a key must reach both sides in the same order.
	unlock, err := c.keys.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	err = c.new.write(change)
	if phase == PostgresOnly {
		// Only counted: nothing reads the old cache, and it may be on its way out.
		_ = c.old.write(func(store Old) error { return store.Delete(ctx, key) })
		return err
	}
	return errors.Join(err, c.old.write(change))
}

// justpg gives the new cache the old one's shape.
type justpg struct{ driver.Cache }

func (j justpg) Set(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return j.Cache.Set(ctx, key, value, ttl)
}

func (j justpg) Delete(ctx context.Context, key string) error {
	_, err := j.Cache.Delete(ctx, key)
	return err
}
