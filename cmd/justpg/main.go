// Command justpg installs, serves and inspects justpg in a PostgreSQL database.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/justpg/justpg/driver"
)

const (
	insufficientPrivilege = "42501"
	grantAdvice           = "If this role lacks access to justpg, have justpg's owner run SELECT justpg.grant_access('role')."
)

type commands struct {
	database
	Version kong.VersionFlag `help:"Print the version."`

	Migrate migrateCommand `cmd:"" help:"Install or upgrade the schema."`
	Demo    demoCommand    `cmd:"" help:"Take a short tour, on a private PostgreSQL unless one is given."`
	Dev     devCommand     `cmd:"" help:"Start a private PostgreSQL with justpg, and serve it."`
	Serve   serveCommand   `cmd:"" help:"Serve the dashboard and /metrics, relay events and do upkeep."`
	Stats   statsCommand   `cmd:"" help:"Print figures about tables, queues, streams and upkeep."`
	Import  importCommand  `cmd:"" help:"Copy the keys of a live Redis, with their types and expiry."`
	Doctor  doctorCommand  `cmd:"" help:"Check the installation and the server, and say what to fix. Exits with 1 on a failure."`
	Jobs    jobsCommand    `cmd:"" help:"Look at jobs, redrive them and cancel them."`
}

// database is the flag that every command shares.
type database struct {
	URL string `name:"database-url" env:"DATABASE_URL" placeholder:"URL" help:"The database, in either libpq form. The PG* variables fill in the rest."`
}

// open connects for a short command, which leaves relaying and upkeep to others.
// It prepares no named statement, so it works through any pooler.
func (d database) open(ctx context.Context, opts ...driver.Option) (*driver.DB, error) {
	url := strings.TrimSpace(d.URL)
	if !strings.Contains(url, "default_query_exec_mode") {
		separator := " "
		if strings.HasPrefix(url, "postgres://") || strings.HasPrefix(url, "postgresql://") {
			if url, separator = strings.TrimRight(url, "?&"), "?"; strings.Contains(url, "?") {
				separator = "&"
			}
		}
		url += separator + "default_query_exec_mode=cache_describe"
	}
	return d.openAt(ctx, url, append(opts, driver.WithoutRelay(), driver.WithoutUpkeep())...)
}

// openAt connects to url, which is d.URL with any parameters that the command adds.
func (d database) openAt(ctx context.Context, url string, opts ...driver.Option) (*driver.DB, error) {
	db, err := driver.Open(ctx, url, opts...)
	if err != nil && strings.TrimSpace(d.URL) == "" {
		return nil, fmt.Errorf("no --database-url or DATABASE_URL was given, and the PG* defaults lead nowhere: %w", err)
	}
	return db, err
}

func main() {
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay ignored.
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	// A second signal ends the program at once, but for SIGHUP, which a closing terminal sends twice.
	context.AfterFunc(ctx, func() { signal.Ignore(syscall.SIGHUP); stop() })

	var cli commands
	parser := kong.Must(&cli,
		kong.Name("justpg"),
		kong.Description("Cache, pub/sub, jobs, rate limits and sessions in the PostgreSQL that you already run."),
		kong.Vars{"version": version()},
		kong.KindMapper(reflect.Int, decimal),
		kong.KindMapper(reflect.Int64, decimal),
		kong.BindTo(ctx, (*context.Context)(nil)))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "justpg: %s\nRun \"justpg --help\" for usage.\n", withoutCredentials(err.Error()))
		os.Exit(2)
	}
	if err := cli.run(ctx, command); err != nil {
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(refusal.Message, "justpg: ") {
			err = errors.New(refusal.Message) // justpg's own refusals are written for people.
		} else if ok && refusal.Code == insufficientPrivilege && command.Command() != "migrate" {
			err = fmt.Errorf("%w\n%s", err, grantAdvice)
		}
		if !errors.Is(err, context.Canceled) {
			fmt.Fprintln(os.Stderr, "justpg:", strings.TrimPrefix(err.Error(), "justpg: "))
		}
		os.Exit(1)
	}
}

// run connects for a command whose Run takes a *driver.DB, and for no other.
func (d database) run(ctx context.Context, command *kong.Context) error {
	var db *driver.DB
	err := command.BindToProvider(func() (_ *driver.DB, err error) {
		db, err = d.open(ctx)
		return db, err
	})
	if err != nil {
		return err
	}
	if err = command.Run(d); db != nil {
		db.Close()
	}
	return err
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return "justpg " + info.Main.Version
}
