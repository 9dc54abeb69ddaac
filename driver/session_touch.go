package driver

import (
	"context"
	"encoding/json"
)

// A touch seldom writes, but a write would make its whole batch wait for the disk. So a batch only
// reads, and the calls that are due to write go on to sessionSlide. A lone call does both at once.
type touched struct {
	RawSession
	due bool
}

var (
	sessionTouch = &operation[touched]{
		one:        "select justpg.session_touch($1::text), false",
		many:       "select data, due from justpg.session_peek_many($1::text[])",
		columns:    func(t *touched) []any { return []any{(*[]byte)(&t.Data), &t.due} },
		locks:      firstArgument,
		idempotent: true,
	}
	sessionLoad = &operation[touched]{
		one:        "select " + sessionNames + ", false from justpg.session_load($1::text)",
		many:       "select " + sessionNames + ", due from justpg.session_peek_many($1::text[])",
		columns:    func(t *touched) []any { return append(sessionColumns(&t.RawSession), &t.due) },
		locks:      firstArgument,
		idempotent: true,
	}
	sessionSlide = &operation[RawSession]{
		one:        "select " + sessionNames + " from justpg.session_load($1::text)",
		many:       "select " + sessionNames + " from justpg.session_load_many($1::text[])",
		columns:    sessionColumns,
		locks:      firstArgument,
		idempotent: true,
		serial:     true, // Calls that wait share the next commit.
	}
)

// Touch is [Sessions.Get] that slides the idle expiry.
func (s Sessions) Touch(ctx context.Context, token string) (data json.RawMessage, found bool, err error) {
	session, found, err := s.touch(ctx, sessionTouch, token)
	return session.Data, found, err
}

// Load is [Sessions.Touch] that returns the whole session.
func (s Sessions) Load(ctx context.Context, token string) (session RawSession, found bool, err error) {
	return s.touch(ctx, sessionLoad, token)
}

func (s Sessions) touch(ctx context.Context, read *operation[touched], token string) (RawSession, bool, error) {
	token = sendable(token)
	t, err := read.call(ctx, s.scope, token)
	if t.due {
		t.RawSession, err = sessionSlide.call(ctx, s.scope, token)
	}
	return t.RawSession, t.Data != nil, err
}
