package cutover

import (
	"context"
	"sync"
)

// keyLocks has a lock for each key in use, so that a slow key delays no other.
type keyLocks struct {
	held sync.Map // key → a channel that is closed when it is unlocked
}

func (k *keyLocks) tryLock(key string) (unlock func(), ok bool) {
	released := make(chan struct{})
	if _, taken := k.held.LoadOrStore(key, released); taken {
		return nil, false
	}
	return func() {
		k.held.Delete(key)
		close(released)
	}, true
}

func (k *keyLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	for {
		if unlock, ok := k.tryLock(key); ok {
			return unlock, nil
		}
		if released, taken := k.held.Load(key); taken {
			select {
			case <-released.(chan struct{}):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
}
