package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/justpg/justpg/internal/pgserver"
)

type devCommand struct {
	serveCommand
}

// Run ignores the database flag, so that a DATABASE_URL left in the shell is never migrated by accident.
func (c devCommand) Run(ctx context.Context) (err error) {
	server, err := pgserver.Find(ctx, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	private := database{URL: server.URL}
	if err := (migrateCommand{}).Run(ctx, private); err != nil {
		return err
	}
	fmt.Printf("Started %s. Its data is removed when you stop this command.\n\n  export DATABASE_URL='%s'\n\n", server.Origin, server.URL)
	return c.serveCommand.Run(ctx, private)
}
