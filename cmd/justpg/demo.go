package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/justpg/justpg/internal/demo"
)

type demoCommand struct{}

func (demoCommand) Run(ctx context.Context, target database) (err error) {
	server, err := findServer(ctx, target.URL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	fmt.Printf("Installing justpg in %s.\n", server.Origin)
	return demo.Run(ctx, server.URL, os.Stdout)
}
