package driver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// How long a busy queue waits for more slots to come free, so that a lease carries many jobs.
	leaseGatherFor = time.Millisecond
	maxLeaseCount  = 2000
	// Where jobs are shorter than leaseAheadBy, a lease also takes those that will start within that
	// time. Any that have still not started after giveBackAfter go back to the queue.
	leaseAheadBy  = 20 * time.Millisecond
	giveBackAfter = 100 * time.Millisecond
)

type workerQueue struct {
	name    string
	handler JobHandler
	slots   int64
	wake    signal
	// handOffs has no buffer, so it takes one only while the queue waits for news.
	handOffs chan *handOff
	leasedAt atomic.Pointer[time.Time]
	timer    *time.Timer
	// recheckAt is in Unix nanoseconds, or zero. misses counts empty leases since the last news.
	recheckAt, misses atomic.Int64

	mu        sync.Mutex
	unstarted []*attempt
	// runners counts the goroutines that run handlers. summoned says that one has yet to take its first job.
	runners  int
	summoned bool

	giveBack *time.Timer
	// free is the handler slots less the jobs that have or await one. freed is raised when it reaches wanted.
	free, wanted atomic.Int64
	freed        signal

	// Only the leasing goroutine uses these.
	freeAfter int64
	mostAhead int64
}

func (s *shift) newQueue(name string) *workerQueue {
	q := &workerQueue{
		name: name, handler: s.handlers[name], wake: newSignal(), freed: newSignal(),
		slots: int64(s.config.Concurrency), freeAfter: int64(s.config.Concurrency), handOffs: make(chan *handOff),
	}
	q.free.Store(q.slots)
	q.leasedAt.Store(new(time.Time))
	q.timer = time.AfterFunc(time.Hour, q.wake.raise)
	q.giveBack = time.AfterFunc(time.Hour, func() { s.giveBackUnstarted(q) })
	return q
}

// take leases a queue's jobs whenever it has news and a free slot.
func (s *shift) take(q *workerQueue) {
	defer func() {
		s.jobs.core.workerQueues.CompareAndDelete(q.name, q)
		q.timer.Stop()
		q.giveBack.Stop()
		s.giveBackUnstarted(q)
	}()
	for {
		s.jobs.core.workerQueues.LoadOrStore(q.name, q)
		select {
		case <-q.wake:
		case h := <-q.handOffs:
			s.serveHandOff(q, h)
			continue
		case <-s.taking.Done():
			return
		}
		for last := int64(1); s.awaitSlots(q, min(last, q.slots)); {
			select {
			case <-q.wake: // This lease covers it.
			default:
			}
			count, ahead := s.leaseCounts(q)
			if last = s.lease(q, count, ahead); last < count {
				if last > 0 {
					q.misses.Store(0)
				}
				q.recheckAt.CompareAndSwap(0, time.Now().Add(jobRecheckAfter<<min(q.misses.Add(1)-1, 6)).UnixNano())
				s.recheck.raise()
				break
			}
		}
	}
}

// awaitSlots waits for one free slot, and a moment for as many as the last lease filled.
func (s *shift) awaitSlots(q *workerQueue, hoped int64) bool {
	await := func(slots int64, timeout <-chan time.Time) {
		q.wanted.Store(slots)
		for q.free.Load() < slots {
			select {
			case <-q.freed:
			case <-timeout:
				return
			case <-s.taking.Done():
				return
			}
		}
	}
	await(1, nil)
	if q.free.Load() < hoped {
		await(hoped, time.After(leaseGatherFor))
	}
	return s.taking.Err() == nil
}

// leaseCounts returns the free slots, and how many more jobs are worth holding at the pace of the last lease's.
func (s *shift) leaseCounts(q *workerQueue) (count, ahead int64) {
	free := q.free.Load()
	count, handled := min(free, maxLeaseCount), free-q.freeAfter
	ahead = min(2*handled, handled*int64(leaseAheadBy)/max(int64(time.Since(*q.leasedAt.Load())), 1))
	if ahead < q.slots {
		return count, 0
	}
	return count, min(ahead, q.mostAhead, maxLeaseCount-count)
}

// mostAhead is how many jobs like these may wait for a slot: a few megabytes of them. It grows from
// what the last lease got ahead, because asking for jobs that cannot wait locks them for nothing.
func mostAhead(jobs []*Job, count int64) int64 {
	size := 1
	for _, job := range jobs {
		size += len(job.Payload)
	}
	got := int64(len(jobs))
	return min(got*maxBatchBytes/int64(size), 8*max(got-count, 1))
}

func (s *shift) lease(q *workerQueue, count, ahead int64) int64 {
	// Stopping does not interrupt a lease, whose jobs would then stay taken until it expired.
	ctx, end := s.beginLease(s.talking)
	defer end()
	jobs, err := s.jobs.leaseAhead(ctx, q.name, int(count), int(ahead), s.config.Lease)
	if err != nil {
		s.report("leasing", err)
	}
	q.mostAhead = mostAhead(jobs, count)
	s.admit(q, jobs)
	return int64(len(jobs))
}

// beginLease bounds a lease's time, and counts it as work until end is called.
func (s *shift) beginLease(parent context.Context) (ctx context.Context, end func()) {
	s.changes.Add(1)
	s.busy.Add(1)
	ctx, cancel := context.WithTimeout(parent, max(s.config.Lease, 30*time.Second))
	return ctx, func() {
		cancel()
		s.busy.Add(-1)
	}
}

// admit takes charge of a lease's jobs.
func (s *shift) admit(q *workerQueue, jobs []*Job) {
	q.leasedAt.Store(new(time.Now()))
	q.freeAfter = q.free.Add(-int64(len(jobs)))
	s.busy.Add(int64(len(jobs)))
	s.attempts.Add(len(jobs))
	if q.freeAfter < 0 {
		q.giveBack.Reset(giveBackAfter)
	}
	s.offer(q, s.leases.add(s.values, jobs))
}
