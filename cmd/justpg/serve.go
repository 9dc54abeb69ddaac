package main

import (
	"context"
	"log/slog"

	"github.com/justpg/justpg/driver"
)

type serveCommand struct {
	ListenerURL string `env:"JUSTPG_LISTENER_URL" placeholder:"URL" help:"A direct URL for LISTEN, if the database URL goes through a transaction pooler."`
}

func (c serveCommand) Run(ctx context.Context, target database) error {
	db, err := target.openWith(ctx, driver.WithListenerURL(c.ListenerURL))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.Events.RelayState(ctx); err != nil {
		return err
	}
	slog.Info("justpg: relaying events and doing upkeep")
	<-ctx.Done()
	return nil
}
