// Command shop is a small web application with no Redis: a cached product page, login, and a
// rate-limited checkout whose order, session and email commit together.
//
//	DATABASE_URL=postgres://localhost/app go run ./examples/shop
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/driver"
)

const demoEmail, demoPassword = "demo@example.com", "teapot"

//go:embed schema.sql
var schema string

func main() {
	address := flag.String("http", "127.0.0.1:8082", "address to listen on")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	db, err := driver.Open(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return fmt.Errorf("connecting to DATABASE_URL: %w", err)
	}
	defer db.Close()
	if err := setUp(ctx, db); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("Open http://%s and log in as %s, password %s.\n", listener.Addr(), demoEmail, demoPassword)
	fmt.Println("Then run this in psql, and reload:\n  update shop_products set price = 19;")

	server := &http.Server{Handler: newShop(db), ReadHeaderTimeout: 10 * time.Second}
	mailer := newMailer(db, func(mail receipt) { fmt.Printf("To %s: thank you for order %d.\n", mail.To, mail.Order) })
	group, running := errgroup.WithContext(ctx)
	context.AfterFunc(running, func() { _ = server.Close() })
	group.Go(func() error { return server.Serve(listener) })
	group.Go(func() error { return mailer.Run(running) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func setUp(ctx context.Context, db *driver.DB) error {
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	if _, err := db.Pool().Exec(ctx, schema); err != nil {
		return err
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(demoPassword), bcrypt.DefaultCost)
	if err != nil {
		return err
	}
	_, err = db.Pool().Exec(ctx, "insert into shop_customers values ($1, $2) on conflict do nothing", demoEmail, hash)
	return err
}

func newMailer(db *driver.DB, send func(receipt)) *driver.Worker {
	worker := db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle(emailQueue, driver.Typed(func(_ context.Context, _ *driver.Job, mail receipt) error {
		send(mail)
		return nil
	}))
	return worker
}
