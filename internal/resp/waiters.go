package resp

import (
	"container/list"
	"sync"

	"github.com/justpg/justpg/driver"
)

// waiters lines up the blocked clients of each list. Only the first in a line is woken, and it
// wakes the next as it leaves, so one push costs two tries however many clients wait.
type waiters struct {
	mu    sync.Mutex
	lines map[lineName]*list.List
}

type lineName struct {
	db     int16
	signal string
}

type waiter struct {
	woken  chan struct{}
	places map[lineName]*list.Element
}

func (all *waiters) join(keys []driver.RedisKey) *waiter {
	w := &waiter{woken: make(chan struct{}, 1), places: map[lineName]*list.Element{}}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.lines == nil {
		all.lines = map[lineName]*list.List{}
	}
	for _, key := range keys {
		name := lineName{key.DB, driver.ListSignal(key.Key)}
		if all.lines[name] == nil {
			all.lines[name] = list.New()
		}
		if w.places[name] == nil {
			w.places[name] = all.lines[name].PushBack(w)
		}
	}
	return w
}

func (all *waiters) leave(w *waiter) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for name, place := range w.places {
		line := all.lines[name]
		wasFirst := line.Front() == place
		if line.Remove(place); line.Len() == 0 {
			delete(all.lines, name)
		} else if wasFirst {
			wakeFirst(line)
		}
	}
}

// wake takes the signal of a list that has appeared, or "" for any.
func (all *waiters) wake(signal string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if signal == "" {
		for _, line := range all.lines {
			wakeFirst(line)
		}
		return
	}
	for db := int16(driver.CacheDB); db <= driver.MaxDB; db++ {
		if line := all.lines[lineName{db, signal}]; line != nil {
			wakeFirst(line)
		}
	}
}

func wakeFirst(line *list.List) {
	select {
	case line.Front().Value.(*waiter).woken <- struct{}{}:
	default:
	}
}
