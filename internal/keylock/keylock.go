// Package keylock has a lock for each key in use, so that a slow key delays no other.
package keylock

import (
	"context"
	"sync"
)

// A Set is ready to use. A key's waiters get its lock in the order that they came.
type Set struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	length int // guarded by Set.mu
	front  chan struct{}
}

// Lock waits until it has the key's lock or ctx ends.
func (s *Set) Lock(ctx context.Context, key string) (unlock func(), err error) {
	l := s.join(key)
	select {
	case l.front <- struct{}{}:
		return func() { <-l.front; s.leave(key, l) }, nil
	case <-ctx.Done():
		s.leave(key, l)
		return nil, ctx.Err()
	}
}

// TryLock takes the key's lock if it is free.
func (s *Set) TryLock(key string) (unlock func(), ok bool) {
	l := s.join(key)
	select {
	case l.front <- struct{}{}:
		return func() { <-l.front; s.leave(key, l) }, true
	default:
		s.leave(key, l)
		return nil, false
	}
}

func (s *Set) join(key string) *line {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines == nil {
		s.lines = map[string]*line{}
	}
	if s.lines[key] == nil {
		s.lines[key] = &line{front: make(chan struct{}, 1)}
	}
	s.lines[key].length++
	return s.lines[key]
}

func (s *Set) leave(key string, l *line) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.length--; l.length == 0 {
		delete(s.lines, key)
	}
}
