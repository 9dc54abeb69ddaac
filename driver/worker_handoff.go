package driver

import (
	"context"
	"time"
)

// A queue that has leased within this time is busy: its jobs go through the batcher, and to whichever worker is first.
const handOffAfter = 5 * time.Millisecond

// A handOff is an enqueue that an idle worker in the same program makes for its caller. The job is leased in the same
// commit, so it starts without a wake-up or a second one.
type handOff struct {
	ctx     context.Context
	payload string
	options *jobOptions
	id      int64
	done    chan error
}

// handOff returns nil, having done nothing, unless a worker here is waiting for the queue and runs none of its jobs.
func (j Jobs) handOff(ctx context.Context, queue, payload string, o *jobOptions) *handOff {
	found, ok := j.core.workerQueues.Load(queue)
	if !ok || j.tx != nil || o.mayWait() || o.batch != nil || ctx.Err() != nil {
		return nil
	}
	q := found.(*workerQueue)
	if q.free.Load() < q.slots || time.Since(*q.leasedAt.Load()) < handOffAfter {
		return nil
	}
	h := &handOff{ctx: ctx, payload: payload, options: o, done: make(chan error, 1)}
	select {
	case q.handOffs <- h:
		return h
	default:
		return nil
	}
}

func (h *handOff) await() (int64, error) {
	select {
	case err := <-h.done:
		return h.id, err
	case <-h.ctx.Done():
		return 0, h.ctx.Err()
	}
}

var (
	handOffPlain       = enqueueAndLease("")
	handOffWithOptions = enqueueAndLease(", $4::integer, $5::integer, $6::interval, $7::text::jsonb")
)

func enqueueAndLease(options string) *operation[*Job] {
	return &operation[*Job]{
		one: `select id, coalesce(token, 0), $2::text::jsonb, coalesce(attempt_limit, 0)
			from justpg.job_enqueue_and_lease($1::text, $2::text::jsonb, $3::interval` + options + ")",
		columns: func(into **Job) []any {
			job := &Job{Attempt: 1}
			*into = job
			return []any{&job.ID, &job.token, (*[]byte)(&job.Payload), &job.MaxAttempts}
		},
	}
}

// serveHandOff outlasts its caller and the worker's stop, as a lease cut short would stay taken until it expired.
func (s *shift) serveHandOff(q *workerQueue, h *handOff) {
	ctx, end := s.beginLease(context.WithoutCancel(h.ctx))
	defer end()
	o, op, args := h.options, handOffPlain, []any{q.name, h.payload, s.config.Lease}
	if o != noJobOptions {
		op, args = handOffWithOptions, append(args, o.priority, o.maxAttempts, o.timeout, o.metadataJSON)
	}
	job, err := op.call(ctx, s.jobs.scope, args...)
	var jobs []*Job
	if err == nil {
		if h.id = job.ID; job.token != 0 {
			job.Queue, job.Timeout, job.jobs = q.name, zeroIfNull(o.timeout), s.jobs
			if o.metadataJSON != nil {
				job.Metadata = topLevelStrings([]byte(*o.metadataJSON))
			}
			jobs = append(jobs, job)
		}
	}
	// A stopping worker may be gone before it could give the job back, so that is part of the enqueue.
	if len(jobs) > 0 && s.taking.Err() != nil && s.jobs.Release(ctx, job) == nil {
		jobs = nil
	}
	h.done <- err
	s.admit(q, jobs)
}
