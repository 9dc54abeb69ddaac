package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/justpg/justpg/internal/redisimport"
	"github.com/justpg/justpg/internal/resp"
)

type importCommand struct {
	From    string `env:"REDIS_URL" required:"" placeholder:"URL" help:"The Redis to copy, as redis://[:password@]host:port or rediss://. End it with /N to copy only that database."`
	Match   string `default:"*" placeholder:"PATTERN" help:"Copy only the keys that match."`
	Replace bool   `help:"Overwrite the keys that justpg already has. They are kept otherwise."`
	DryRun  bool   `help:"Say what would be copied and skipped, and write nothing."`
	cacheDBFlag
	jsonFlag
}

func (c importCommand) Validate() error { return c.checkCacheDB() }

func (c importCommand) source() (options *redis.Options, databases []int, err error) {
	from := strings.TrimSpace(c.From)
	if !strings.Contains(from, "://") {
		from = "redis://" + from
	}
	parsed, err := url.Parse(from)
	if err != nil { // It would quote the URL, with its password.
		return nil, nil, errors.New("--from is not a URL such as redis://:password@host:6379; percent-encode any special characters in the password")
	}
	if options, err = redis.ParseURL(from); err != nil {
		return nil, nil, fmt.Errorf("--from: %w", err)
	}
	if options.ReadTimeout == 0 {
		options.ReadTimeout = 5 * time.Minute // A large list comes in one reply.
	}
	if options.Network == "tcp" && strings.Trim(parsed.Path, "/") != "" || parsed.Query().Has("db") {
		databases = []int{options.DB}
	}
	return options, databases, nil
}

func (c importCommand) Run(ctx context.Context, target database) error {
	source, databases, err := c.source()
	if err != nil {
		return err
	}
	db, err := target.open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()

	logging.Disable() // go-redis would print the errors that it also returns.
	skips, shownAt := []redisimport.Skip{}, time.Now()
	report, err := redisimport.Run(ctx, db, redisimport.Options{
		Source: *source, Databases: databases, Target: resp.Config{CacheDB: c.CacheDB}.Database,
		Match: c.Match, Replace: c.Replace, DryRun: c.DryRun,
		Progress: func(so redisimport.Report) {
			if time.Since(shownAt) >= time.Second {
				shownAt = time.Now()
				fmt.Fprintf(os.Stderr, "%d of about %d keys\n", so.Seen, so.Total)
			}
		},
		Skipped: func(skip redisimport.Skip) {
			if c.JSON {
				skips = append(skips, skip)
			} else {
				fmt.Printf("Skipped %.200q in database %d: %s\n", skip.Key, skip.DB, printable(skip.Reason))
			}
		},
	})
	if err != nil {
		return fmt.Errorf("import stopped after %d keys, and can be run again: %w", report.Seen, err)
	}
	if c.JSON {
		return printJSON(struct {
			redisimport.Report
			DryRun      bool               `json:"dry_run"`
			SkippedKeys []redisimport.Skip `json:"skipped_keys"`
		}{report, c.DryRun, skips})
	}
	return c.printReport(report)
}

func (c importCommand) printReport(report redisimport.Report) error {
	verb := "Copied"
	if c.DryRun {
		verb = "Would copy"
	}
	var rows [][]string
	for _, kind := range slices.Sorted(maps.Keys(report.Copied)) {
		rows = append(rows, []string{verb + ", " + kind, fmt.Sprint(report.Copied[kind])})
	}
	if rows == nil {
		rows = [][]string{{verb, "0"}}
	}
	return printTable(append(rows,
		[]string{"Already in justpg, and kept", fmt.Sprint(report.Kept)},
		[]string{"Expired or deleted meanwhile", fmt.Sprint(report.Gone)},
		[]string{"Skipped", fmt.Sprint(report.Skipped)}))
}
