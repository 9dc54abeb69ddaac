package driver

import (
	"context"
	"regexp"

	"github.com/justpg/justpg/internal/glob"
)

// A RedisSubscriber is a [Subscription] to a changing set of channels and patterns, in one order.
type RedisSubscriber struct {
	all          *subscriptions
	subscription *Subscription
}

// Subscriber returns one that has joined nothing yet.
func (r Redis) Subscriber(ctx context.Context) (*RedisSubscriber, error) {
	all := r.core.listener.subs
	subscription, err := all.add(ctx, noChannel, nil)
	if err != nil {
		return nil, err
	}
	return &RedisSubscriber{all, subscription}, nil
}

// Join adds channels, or patterns, and returns once their later messages will be received.
// Call each name's function to leave it.
func (s *RedisSubscriber) Join(ctx context.Context, names []string, arePatterns bool) (leave []func(), err error) {
	for _, name := range names {
		if err := checkChannel(name); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		var pattern *regexp.Regexp
		if arePatterns {
			pattern = glob.Compile(name)
		}
		leave = append(leave, s.all.join(s.subscription, name, pattern))
	}
	// A new subscription starts only when the listener has caught up with those before it.
	caughtUp, err := s.all.add(ctx, noChannel, nil)
	if err != nil {
		for _, undo := range leave {
			undo()
		}
		return nil, err
	}
	caughtUp.Close()
	return leave, nil
}

// Receive is [Subscription.Receive], and also returns the pattern that matched, if it was one.
func (s *RedisSubscriber) Receive(ctx context.Context) (message Message, pattern string, err error) {
	next, err := s.subscription.next(ctx)
	return next.Message, next.pattern, err
}

// Close ends the subscriber. Leave its channels and patterns first.
func (s *RedisSubscriber) Close() { s.subscription.Close() }
