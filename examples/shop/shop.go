package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/crypto/bcrypt"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/driver/web"
)

const emailQueue = "send-email"

//go:embed pages.html
var pagesHTML string

var (
	pages       = template.Must(template.New("").Parse(pagesHTML))
	errNotFound = errors.New("no such product")
	errLogIn    = errors.New("log in with a valid email and password")
)

type product struct {
	ID          int32
	Name, Price string
}

type visitor struct {
	LastOrder int64 `json:"last_order,omitempty"`
}

type receipt struct {
	To    string `json:"to"`
	Order int64  `json:"order"`
}

type shop struct {
	db       *driver.DB
	sessions *web.Sessions[visitor]
}

func newShop(db *driver.DB) http.Handler {
	s := shop{db, web.NewSessions(db, web.SessionConfig[visitor]{AllowHTTP: true})} // This example has no TLS.
	limitLogins := web.RateLimit(db, "login", web.RateLimitConfig{
		Limits: []driver.Limit{{Max: 5, Period: time.Minute, Algorithm: driver.SlidingWindow}},
	})
	limitCheckouts := web.RateLimit(db, "checkout", web.RateLimitConfig{
		Limits: []driver.Limit{{Max: 3, Period: time.Minute}},
		Key:    func(r *http.Request) string { return s.sessions.Get(r).UserID },
	})

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler("/products/1", http.StatusSeeOther))
	mux.Handle("GET /products/{id}", handler(s.showProduct))
	mux.Handle("POST /login", limitLogins(action(s.login)))
	mux.Handle("POST /logout", action(s.sessions.Logout))
	mux.Handle("POST /checkout", limitCheckouts(action(s.checkout)))
	return http.NewCrossOriginProtection().Handler(s.sessions.Middleware(mux))
}

func (s shop) showProduct(w http.ResponseWriter, r *http.Request) error {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 32)
	if err != nil {
		return errNotFound
	}
	item, err := driver.Fetch(r.Context(), s.db.Cache, fmt.Sprint("product:", id), time.Hour, func(ctx context.Context) (p product, err error) {
		err = s.db.Pool().QueryRow(ctx, "select id, name, price from shop_products where id = $1", id).Scan(&p.ID, &p.Name, &p.Price)
		return p, orIfNoRows(err, errNotFound)
	})
	if err != nil {
		return err
	}
	session := s.sessions.Get(r)
	return pages.ExecuteTemplate(w, "product", map[string]any{"Product": item, "Customer": session.UserID, "LastOrder": session.Data.LastOrder})
}

func (s shop) login(w http.ResponseWriter, r *http.Request) error {
	email := strings.ToLower(strings.TrimSpace(r.PostFormValue("email")))
	var hash []byte
	if err := s.db.Pool().QueryRow(r.Context(), "select password_hash from shop_customers where email = $1", email).Scan(&hash); err != nil {
		return orIfNoRows(err, errLogIn)
	}
	if bcrypt.CompareHashAndPassword(hash, []byte(r.PostFormValue("password"))) != nil {
		return errLogIn
	}
	return s.sessions.Login(w, r, email, nil)
}

// checkout writes the order, the session and the email in one transaction: all happen, or none.
func (s shop) checkout(_ http.ResponseWriter, r *http.Request) error {
	ctx, mail := r.Context(), receipt{To: s.sessions.Get(r).UserID}
	if mail.To == "" {
		return errLogIn
	}
	id, err := strconv.ParseInt(r.PostFormValue("product"), 10, 32)
	if err != nil {
		return errNotFound
	}
	return pgx.BeginFunc(ctx, s.db.Pool(), func(tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `insert into shop_orders (customer, product, price)
			select $1, id, price from shop_products where id = $2 returning id`, mail.To, id).Scan(&mail.Order); err != nil {
			return orIfNoRows(err, errNotFound)
		}
		in := s.db.WithTx(tx)
		if _, err := in.Jobs.Enqueue(ctx, emailQueue, mail); err != nil {
			return err
		}
		// An update also touches the session. If that has ended meanwhile, there is no order either.
		live, err := in.Sessions.Update(ctx, s.sessions.Token(r), visitor{LastOrder: mail.Order})
		if err == nil && !live {
			return errLogIn
		}
		return err
	})
}

// handler turns a function's error into a response.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch err := h(w, r); {
	case err == nil:
	case errors.Is(err, errNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, errLogIn):
		http.Error(w, err.Error(), http.StatusForbidden)
	default:
		slog.Error("request failed", "path", r.URL.Path, "error", err)
		http.Error(w, "something went wrong", http.StatusInternalServerError)
	}
}

// action handles a form, and then goes back to the shop.
func action(do handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := do(w, r); err != nil {
			return err
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return nil
	}
}

func orIfNoRows(err, instead error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return instead
	}
	return err
}
