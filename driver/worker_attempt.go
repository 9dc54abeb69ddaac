package driver

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// attempt is a job from its lease until its outcome is stored.
type attempt struct {
	job      *Job
	ctx      context.Context
	cancel   context.CancelCauseFunc
	returned atomic.Bool

	// Guarded by heldLeases.mu. Only a job that outlives a heartbeat gets an expiry timer.
	renewedAt time.Time
	expiry    *time.Timer
}

var errHandlerExited = errors.New("the handler's goroutine exited without returning")

func (s *shift) attempt(q *workerQueue, a *attempt) {
	outcome := errHandlerExited
	defer func() {
		a.returned.Store(true)
		q.unsettled <- struct{}{}
		if q.free.Add(1) == q.wanted.Load() {
			q.freed.raise()
		}
		s.settle(a, outcome)
		<-q.unsettled
		s.leases.remove(a)
		s.busy.Add(-1)
		s.attempts.Done()
	}()

	if s.taking.Err() != nil {
		a.cancel(ErrWorkerStopped)
		return
	}
	ctx := a.ctx
	if a.job.Timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, a.job.Timeout)
		defer stop()
	}
	if observer := s.jobs.core.observer; observer != nil {
		defer func(began time.Time) { observer.Job(a.job.Queue, a.outcomeName(outcome), time.Since(began)) }(time.Now())
	}
	outcome = q.handler(ctx, a.job)
}

func (a *attempt) outcomeName(outcome error) string {
	switch {
	case outcome == nil:
		return "completed"
	case a.ctx.Err() != nil:
		return "interrupted"
	case errors.Is(outcome, ErrSnoozed):
		return "snoozed"
	}
	return "failed"
}

func (s *shift) settle(a *attempt, outcome error) {
	if outcome == nil {
		err := s.persist(a, func(ctx context.Context) error { return s.jobs.Complete(ctx, a.job) })
		if err == nil {
			return
		}
		outcome = Permanent(fmt.Errorf("the result cannot be stored: %w", err))
	} else if cause := context.Cause(a.ctx); errors.Is(cause, ErrWorkerStopped) || errors.Is(cause, ErrJobCancelled) {
		// The failure is not the job's own.
		_ = s.persist(a, func(ctx context.Context) error { return s.jobs.Release(ctx, a.job) })
		return
	}

	if !errors.Is(outcome, ErrSnoozed) {
		s.log().Warn("justpg: a job failed", "queue", a.job.Queue, "job", a.job.ID, "attempt", a.job.Attempt, "error", outcome)
	}
	if err := s.persist(a, func(ctx context.Context) error { return s.jobs.Fail(ctx, a.job, outcome) }); err != nil {
		s.log().Error("justpg: a job's failure cannot be stored", "queue", a.job.Queue, "job", a.job.ID, "error", err)
	}
}

// persist stores an outcome, trying again until the worker gives up: the token makes a repeat harmless.
// It returns an error only if the database refuses the value.
func (s *shift) persist(a *attempt, store func(context.Context) error) error {
	for delay := jobRecheckAfter; ; delay = min(2*delay, time.Second) {
		// A connection that stalls must not hold the outcome past the lease.
		try, stop := context.WithTimeout(s.values, max(s.config.Lease/3, 2*time.Second))
		err := store(try)
		stop()
		switch {
		case err == nil, errors.Is(err, ErrJobLost):
			return nil
		case errors.Is(err, ErrInvalid), errors.Is(err, ErrTooLarge):
			return err
		case errors.Is(err, ErrClosed) || !sleep(s.talking, delay):
			s.log().Warn("justpg: a job's outcome was not stored, so it will run again", "queue", a.job.Queue, "job", a.job.ID, "error", err)
			return nil
		}
	}
}
