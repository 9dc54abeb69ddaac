package demo

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
)

func (t *tour) transactions(ctx context.Context) error {
	if err := t.transaction(ctx, "committed:  ", pgx.Tx.Commit); err != nil {
		return err
	}
	return t.transaction(ctx, "rolled back:", pgx.Tx.Rollback)
}

// transaction writes a post with all its side effects, ends as told, and reports what is left.
func (t *tour) transaction(ctx context.Context, outcome string, end func(pgx.Tx, context.Context) error) error {
	pooled, err := t.db.Pool().Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack() // The pool may have room for only one.
	defer func() { _ = conn.Close(ctx) }()
	// A temporary table needs no right on any schema, and is gone however the tour ends.
	posts := t.name("posts")
	if _, err := conn.Exec(ctx, "create temporary table "+posts+" (title text)"); err != nil {
		return err
	}
	subscription, err := t.db.Events.Subscribe(ctx, posts)
	if err != nil {
		return err
	}
	defer subscription.Close()
	if err := t.db.Cache.Set(ctx, posts, []byte("the old front page"), time.Minute); err != nil {
		return err
	}

	tx, err := conn.Begin(ctx)
	if err != nil {
		return err
	}
	in := t.db.WithTx(tx)
	_, insertErr := tx.Exec(ctx, "insert into "+posts+" values ('Hello')")
	_, deleteErr := in.Cache.Delete(ctx, posts)
	publishErr := in.Events.Publish(ctx, posts, []byte("new post"))
	_, enqueueErr := in.Jobs.Enqueue(ctx, posts, "tell the followers")
	if err := errors.Join(insertErr, deleteErr, publishErr, enqueueErr, end(tx, ctx)); err != nil {
		return err
	}

	var rows int
	countErr := conn.QueryRow(ctx, "select count(*) from "+posts).Scan(&rows)
	_, cached, getErr := t.db.Cache.Get(ctx, posts)
	messages, receiveErr := t.countMessages(ctx, subscription, posts)
	jobs, workErr := t.work(ctx, posts)
	t.say("%s rows %d, old value still cached %t, messages %d, jobs %d", outcome, rows, cached, messages, jobs)
	return errors.Join(countErr, getErr, receiveErr, workErr)
}

// countMessages sends a last message, and counts those that arrive before it.
func (t *tour) countMessages(ctx context.Context, subscription *driver.Subscription, channel string) (int, error) {
	if err := t.db.Events.Publish(ctx, channel, nil); err != nil {
		return 0, err
	}
	for count := 0; ; count++ {
		if message, err := subscription.Receive(ctx); err != nil || len(message.Payload) == 0 {
			return count, err
		}
	}
}
