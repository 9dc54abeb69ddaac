package demo

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/justpg/justpg/driver"
)

func (t *tour) cache(ctx context.Context) error {
	type user struct{ ID, Visits int }
	key := func(i int) string { return t.name(fmt.Sprint("user:", i)) }
	if err := t.atOnce("sets", func(i int) error { return driver.Set(ctx, t.db.Cache, key(i), user{i, 3}, time.Minute) }); err != nil {
		return err
	}
	got, _, err := driver.Get[user](ctx, t.db.Cache, key(42))
	t.say("user:42 is %+v", got)
	return err
}

func (t *tour) events(ctx context.Context) error {
	news, err := t.db.Events.Subscribe(ctx, t.name("news"))
	if err != nil {
		return err
	}
	defer news.Close()
	if err := t.atOnce("publishes", func(i int) error { return t.db.Events.PublishJSON(ctx, t.name("news"), i) }); err != nil {
		return err
	}
	distinct := map[string]bool{}
	for range callers {
		message, err := news.Receive(ctx)
		if err != nil {
			return err
		}
		distinct[string(message.Payload)] = true
	}
	t.say("the subscriber received %d different messages", len(distinct))
	return nil
}

func (t *tour) jobs(ctx context.Context) error {
	if err := t.atOnce("enqueues", func(i int) error {
		_, err := t.db.Jobs.Enqueue(ctx, t.name("thumbnails"), i)
		return err
	}); err != nil {
		return err
	}
	ran, err := t.work(ctx, t.name("thumbnails"))
	t.say("a worker ran %d jobs", ran)
	return err
}

// work runs a queue's jobs until none is left, and counts them.
func (t *tour) work(ctx context.Context, queue string) (int64, error) {
	var ran atomic.Int64
	worker := t.db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle(queue, func(context.Context, *driver.Job) error {
		ran.Add(1)
		return nil
	})
	err := worker.Drain(ctx)
	return ran.Load(), err
}

func (t *tour) rateLimits(ctx context.Context) error {
	var allowed atomic.Int64
	err := t.atOnce("hits", func(int) error {
		decision, err := t.db.RateLimits.Hit(ctx, t.name("login:42"), driver.Limit{Max: 5, Period: time.Minute})
		if decision.Allowed {
			allowed.Add(1)
		}
		return err
	})
	t.say("with a limit of 5 a minute, %d were allowed", allowed.Load())
	return err
}

func (t *tour) sessions(ctx context.Context) error {
	token, err := t.db.Sessions.Create(ctx, map[string]string{"theme": "dark"}, driver.SessionOptions{UserID: t.name("42")})
	if err != nil {
		return err
	}
	if err := t.atOnce("touches", func(int) error {
		_, _, err := t.db.Sessions.Touch(ctx, token)
		return err
	}); err != nil {
		return err
	}
	_, updateErr := t.db.Sessions.Update(ctx, token, map[string]int{"cart": 2})
	data, _, getErr := t.db.Sessions.Get(ctx, token)
	t.say("after updating one field it holds %s", data)
	_, deleteErr := t.db.Sessions.Delete(ctx, token)
	return errors.Join(updateErr, getErr, deleteErr)
}
