package pgserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"
)

const image = "postgres:18"

func startContainer(ctx context.Context, settings []string) (_ *Server, err error) {
	defer func() {
		// testcontainers panics when it finds no Docker host.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	container, err := postgres.Run(ctx, image,
		postgres.WithPassword(rand.Text()), postgres.BasicWaitStrategies(), testcontainers.WithCmdArgs(args...))
	stop := func() error { return testcontainers.TerminateContainer(container) }
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	url, err := container.ConnectionString(ctx, "sslmode=disable")
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	return &Server{URL: url, Origin: "a private PostgreSQL in a " + image + " container", stop: stop}, nil
}
