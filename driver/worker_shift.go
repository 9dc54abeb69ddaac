package driver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	jobPollEvery = time.Second
	// After a lease that found less than it asked for, timers and locked jobs are worth an early look.
	jobRecheckAfter = 20 * time.Millisecond
	// How long a busy queue waits for more slots to come free, so that a lease carries many jobs.
	leaseGatherFor = time.Millisecond
	maxLeaseCount  = 2000
	// How long a stopping worker waits, after its grace time, for handlers to return and then for the database.
	handlerExitWait = 2 * time.Second
	giveBackWait    = 3 * time.Second
)

// A signal wakes one goroutine. Raising it many times before that wakes is the same as once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A shift is one run of a worker: a goroutine that leases for each queue, one that polls for all of
// them, one for heartbeats, and one for each running job.
type shift struct {
	*Worker
	names  []string
	queues map[string]*workerQueue
	leases *heldLeases

	// taking ends when the worker should start no more jobs; talking, when it gives up on the database.
	taking      context.Context
	stopTaking  context.CancelCauseFunc
	talking     context.Context
	stopTalking context.CancelFunc
	// values is the parent of the handlers' contexts.
	values context.Context

	recheck  signal
	attempts sync.WaitGroup
	// busy counts leases under way and jobs not yet settled; changes, every time that either began.
	busy, changes atomic.Int64
}

type workerQueue struct {
	name    string
	handler JobHandler
	wake    signal
	timer   *time.Timer
	// free counts idle handler slots. freed is raised when it reaches wanted.
	free, wanted atomic.Int64
	freed        signal
	// unsettled bounds the jobs whose handler has returned but whose outcome is not yet stored.
	unsettled chan struct{}
	// recheckAt is in Unix nanoseconds, or zero. misses counts empty leases since the last news.
	recheckAt, misses atomic.Int64
}

func newShift(ctx context.Context, w *Worker, names []string) (*shift, error) {
	leases, err := newHeldLeases(w)
	if err != nil {
		return nil, err
	}
	s := &shift{
		Worker: w, names: names, queues: map[string]*workerQueue{}, leases: leases,
		values: context.WithoutCancel(ctx), recheck: newSignal(),
	}
	s.taking, s.stopTaking = context.WithCancelCause(ctx)
	s.talking, s.stopTalking = context.WithCancel(w.jobs.core.ctx)
	for _, name := range names {
		q := &workerQueue{
			name: name, handler: w.handlers[name], wake: newSignal(), freed: newSignal(),
			unsettled: make(chan struct{}, max(w.config.Concurrency, maxBatchCalls)),
		}
		q.free.Store(int64(w.config.Concurrency))
		q.timer = time.AfterFunc(time.Hour, q.wake.raise)
		s.queues[name] = q
	}
	return s, nil
}

// fatalError carries the reason that a shift ended by itself.
type fatalError struct{ error }

func (s *shift) work(drain bool) error {
	core := s.jobs.core
	pollNow := newSignal()
	defer context.AfterFunc(core.ctx, func() { s.stopTaking(fatalError{ErrClosed}) })()
	defer core.listener.watch("justpg:job_cancelled", s.leases.cancelled)()
	defer core.listener.watch("justpg:jobs", func(name string) {
		if q := s.queues[name]; q != nil {
			q.misses.Store(0)
			q.wake.raise()
		} else if name == "" {
			pollNow.raise()
		}
	})()

	var takers, heartbeat sync.WaitGroup
	heartbeat.Go(func() { s.leases.keep(s.talking) })
	takers.Go(func() { s.poll(pollNow, drain) })
	for _, q := range s.queues {
		takers.Go(func() { s.take(q) })
	}

	<-s.taking.Done()
	s.finish(&takers)
	heartbeat.Wait()
	if fatal, ok := errors.AsType[fatalError](context.Cause(s.taking)); ok {
		return fatal.error
	}
	return nil
}

func (s *shift) finish(takers *sync.WaitGroup) {
	defer s.stopTalking()
	done := make(chan struct{})
	go func() {
		takers.Wait()
		s.attempts.Wait()
		close(done)
	}()
	finishes := func(within time.Duration, orElse <-chan struct{}) bool {
		select {
		case <-done:
			return true
		case <-orElse:
		case <-time.After(within):
		}
		return false
	}

	if finishes(s.config.Grace, s.talking.Done()) {
		return
	}
	for _, a := range s.leases.all() {
		a.cancel(ErrWorkerStopped)
	}
	if finishes(handlerExitWait, nil) {
		return
	}
	ctx, cancel := context.WithTimeout(s.talking, giveBackWait)
	defer cancel()
	var giving sync.WaitGroup
	for _, a := range s.leases.all() {
		if !a.returned.Load() {
			s.log().Warn("justpg: a handler ignored its context; its job is given back", "queue", a.job.Queue, "job", a.job.ID)
			giving.Go(func() { _ = s.jobs.Release(ctx, a.job) }) // Failing that, its lease expires.
		} else {
			giving.Go(func() {
				for s.leases.holds(a) && ctx.Err() == nil {
					sleep(ctx, jobRecheckAfter)
				}
			})
		}
	}
	giving.Wait()
}

// take leases a queue's jobs whenever it has news and a free slot.
func (s *shift) take(q *workerQueue) {
	defer q.timer.Stop()
	for {
		select {
		case <-q.wake:
		case <-s.taking.Done():
			return
		}
		for last := int64(1); s.awaitSlots(q, last); {
			select {
			case <-q.wake: // This lease covers it.
			default:
			}
			asked := min(q.free.Load(), maxLeaseCount)
			if last = s.lease(q, asked); last < asked {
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

func (s *shift) lease(q *workerQueue, count int64) int64 {
	s.changes.Add(1)
	s.busy.Add(1)
	defer s.busy.Add(-1)
	// Stopping does not interrupt a lease, whose jobs would then stay taken until it expired.
	ctx, cancel := context.WithTimeout(s.talking, max(s.config.Lease, 30*time.Second))
	defer cancel()
	jobs, err := s.jobs.Lease(ctx, q.name, int(count), s.config.Lease)
	if err != nil {
		s.report("leasing", err)
		return 0
	}
	attempts := s.leases.add(s.values, jobs)
	q.free.Add(-int64(len(jobs)))
	s.busy.Add(int64(len(jobs)))
	s.attempts.Add(len(jobs))
	for i := range attempts {
		go s.attempt(q, &attempts[i])
	}
	return int64(len(jobs))
}

func (s *shift) report(doing string, err error) {
	for _, fatal := range []error{ErrRequired, ErrInvalid, ErrTooLarge, ErrNotInstalled, ErrClosed} {
		if errors.Is(err, fatal) {
			s.stopTaking(fatalError{err})
		}
	}
	if sqlState(err) == "42501" {
		s.stopTaking(fatalError{err})
	}
	if s.taking.Err() == nil {
		s.log().Warn("justpg: the worker failed and will try again", "while", doing, "error", err)
	}
}
