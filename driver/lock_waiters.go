package driver

import (
	"context"
	"sync"
)

// lockWaiters lines up a program's waiters for each lock. Only the first asks the server, or every
// release would cost a statement for each of them.
type lockWaiters struct {
	mu    sync.Mutex
	lines map[string]*lockLine
}

type lockLine struct {
	length int // guarded by lockWaiters.mu
	front  chan struct{}
}

// enter waits until the caller is first in line for name. It then stays so until it calls leave.
func (w *lockWaiters) enter(ctx context.Context, name string) (leave func(), err error) {
	w.mu.Lock()
	line := w.lines[name]
	if line == nil {
		if w.lines == nil {
			w.lines = map[string]*lockLine{}
		}
		line = &lockLine{front: make(chan struct{}, 1)}
		w.lines[name] = line
	}
	line.length++
	w.mu.Unlock()

	stepOut := func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if line.length--; line.length == 0 {
			delete(w.lines, name)
		}
	}
	select {
	case line.front <- struct{}{}:
		return func() {
			<-line.front
			stepOut()
		}, nil
	case <-ctx.Done():
		stepOut()
		return nil, ctx.Err()
	}
}
