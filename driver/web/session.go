package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
)

// ErrSessionEnded means that the request's session was ended, as by a logout, while it ran.
var ErrSessionEnded = errors.New("justpg: the session has ended")

// SessionConfig tunes [Sessions]. Its zero value gives safe defaults.
type SessionConfig[T any] struct {
	// TTL and MaxAge are as in [driver.SessionOptions].
	TTL, MaxAge time.Duration
	// Validate sees the data before each write and after each read. A stored session that fails it
	// counts as none.
	Validate func(T) error

	// CookieName is "__Host-session" by default, which no other host can set, or "session" where
	// Domain or AllowHTTP rules that out.
	CookieName string
	// Domain shares the cookie with subdomains.
	Domain string
	// SameSite is Lax by default.
	SameSite http.SameSite
	// AllowHTTP drops the cookie's Secure flag, for development without TLS.
	AllowHTTP bool

	// Timeout is how long the middleware waits for the database. The default is 2 seconds.
	Timeout time.Duration
	// Logger is told why a session could not be loaded. The default is [slog.Default].
	Logger *slog.Logger
}

// Sessions keeps data of type T behind a cookie. Its methods take a request that has passed through
// its Middleware, and panic on any other. They write to the database at once, and those that take a
// ResponseWriter must be called before the response begins.
type Sessions[T any] struct {
	db     *driver.DB
	config SessionConfig[T]
}

// visit is one request's view of its session.
type visit[T any] struct {
	mu      sync.Mutex
	token   string // "" without a live session
	session driver.Session[T]
}

// NewSessions returns cookie sessions on db. It panics if the cookie's name or domain is not valid.
func NewSessions[T any](db *driver.DB, config SessionConfig[T]) *Sessions[T] {
	if config.Domain != "" || config.AllowHTTP {
		config.CookieName = cmp.Or(config.CookieName, "session")
	}
	config.CookieName = cmp.Or(config.CookieName, "__Host-session")
	s := &Sessions[T]{db, config}
	if err := s.cookie("").Valid(); err != nil {
		panic(fmt.Errorf("justpg: web.NewSessions: %w", err))
	}
	return s
}

// Middleware loads and touches the session of a request that has the cookie. It creates none.
// If the database cannot answer it sends 503, so that a user is never taken for a stranger.
func (s *Sessions[T]) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Cookie")
		v := &visit[T]{}
		// A dead cookie is left alone: clearing it could undo the login of a request that ran beside this one.
		if cookie, err := r.Cookie(s.config.CookieName); err == nil {
			ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(s.config.Timeout, 2*time.Second))
			session, found, err := s.typed(s.db).Load(ctx, cookie.Value)
			cancel()
			if err != nil && r.Context().Err() == nil {
				cmp.Or(s.config.Logger, slog.Default()).Error("justpg: loading a session failed", "error", err)
			}
			if err != nil && !errors.Is(err, driver.ErrSessionData) {
				writeUnavailable(w)
				return
			}
			if found {
				v.token, v.session = cookie.Value, session
			}
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), s, v)))
	})
}

// Get returns the request's session, or the zero value if it has none. UserID is "" until Login.
func (s *Sessions[T]) Get(r *http.Request) driver.Session[T] {
	v := s.lockVisit(r)
	defer v.mu.Unlock()
	return v.session
}

// Token returns the session's secret token, or "" if there is no session. Pass it to the Sessions of
// [driver.DB.WithTx] to touch or update the session together with other writes.
func (s *Sessions[T]) Token(r *http.Request) string {
	v := s.lockVisit(r)
	defer v.mu.Unlock()
	return v.token
}

// Update stores the top-level fields that change alters, and starts an anonymous session if the
// request came with none. It fails with [ErrSessionEnded] rather than revive one.
func (s *Sessions[T]) Update(w http.ResponseWriter, r *http.Request, change func(*T)) error {
	v := s.lockVisit(r)
	defer v.mu.Unlock()
	if v.token == "" {
		return s.replace(w, r, v, "", change)
	}
	data, found, err := s.typed(s.db).Update(r.Context(), v.token, change)
	if !found {
		return cmp.Or(err, ErrSessionEnded)
	}
	v.session.Data = data
	return nil
}

// Login gives the session to userID under a new token, so that a token planted earlier is worthless.
// The data stays, unless it was another user's. change, which may be nil, is applied in the same step.
func (s *Sessions[T]) Login(w http.ResponseWriter, r *http.Request, userID string, change func(*T)) error {
	if userID == "" {
		return fmt.Errorf("%w: userID must not be empty", driver.ErrRequired)
	}
	if change == nil {
		change = func(*T) {}
	}
	v := s.lockVisit(r)
	defer v.mu.Unlock()
	return s.replace(w, r, v, userID, change)
}

// Logout ends the session and clears the cookie.
func (s *Sessions[T]) Logout(w http.ResponseWriter, r *http.Request) error {
	v := s.lockVisit(r)
	defer v.mu.Unlock()
	token := v.token
	if cookie, err := r.Cookie(s.config.CookieName); token == "" && err == nil {
		token = cookie.Value // It may name a session that failed validation.
	}
	if token == "" {
		// Such as a cross-site form, to which the browser adds no cookie. It must not log anyone out.
		return nil
	}
	if _, err := s.db.Sessions.Delete(r.Context(), token); err != nil {
		return err
	}
	v.token, v.session = "", driver.Session[T]{}
	s.setCookie(w, "")
	return nil
}

// replace moves the visit to a new token: that of its session if it still has one, else of a new session.
func (s *Sessions[T]) replace(w http.ResponseWriter, r *http.Request, v *visit[T], userID string, change func(*T)) error {
	ctx := r.Context()
	var token string
	var session driver.Session[T]
	err := pgx.BeginTxFunc(ctx, s.db.Pool(), pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) (err error) {
		in := s.db.WithTx(tx)
		rotated := false
		if v.token != "" {
			if token, rotated, err = in.Sessions.Rotate(ctx, v.token, userID); err != nil {
				return err
			}
		}
		if rotated {
			_, _, err = s.typed(in).Update(ctx, token, change)
		} else {
			var data T
			change(&data)
			token, err = s.typed(in).Create(ctx, data, driver.SessionOptions{UserID: userID, TTL: s.config.TTL, MaxAge: s.config.MaxAge})
		}
		if err == nil {
			session, _, err = s.typed(in).Load(ctx, token)
		}
		return err
	})
	if err != nil {
		return err
	}
	v.token, v.session = token, session
	s.setCookie(w, token)
	return nil
}

func (s *Sessions[T]) typed(db *driver.DB) driver.TypedSessions[T] {
	return driver.SessionsOf(db.Sessions, s.config.Validate)
}

func (s *Sessions[T]) lockVisit(r *http.Request) *visit[T] {
	v, ok := r.Context().Value(s).(*visit[T])
	if !ok {
		panic("justpg: the request did not pass through this web.Sessions' Middleware")
	}
	v.mu.Lock()
	return v
}

// longestCookieAge is as long as browsers keep a cookie. The database decides when the session ends.
const longestCookieAge = 400 * 24 * time.Hour

// cookie carries token, or clears the cookie if that is "".
func (s *Sessions[T]) cookie(token string) *http.Cookie {
	cookie := &http.Cookie{
		Name: s.config.CookieName, Value: token, Path: "/", Domain: s.config.Domain,
		Secure: !s.config.AllowHTTP, HttpOnly: true, SameSite: cmp.Or(s.config.SameSite, http.SameSiteLaxMode),
		MaxAge: int(cmp.Or(s.config.MaxAge, longestCookieAge)/time.Second) + 1,
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

func (s *Sessions[T]) setCookie(w http.ResponseWriter, token string) {
	http.SetCookie(w, s.cookie(token))
	// A shared cache must not hand the token to someone else.
	w.Header().Set("Cache-Control", "no-store")
}
