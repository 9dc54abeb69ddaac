package main

import (
	"context"
	"fmt"

	"github.com/justpg/justpg/internal/schema"
)

type migrateCommand struct {
	Print bool `help:"Print the SQL, for psql or another migration tool, and change nothing."`
}

func (c migrateCommand) Run(ctx context.Context, target database) error {
	if c.Print {
		script, err := schema.Script()
		if err != nil {
			return err
		}
		_, err = fmt.Print(script)
		return err
	}
	db, err := target.open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	fmt.Println("The justpg schema is up to date.")
	return nil
}
