package pgserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// StartStandby starts a streaming standby of l on port, from a base backup.
func (l *Local) StartStandby(ctx context.Context, port int) (*Local, error) {
	dir, err := os.MkdirTemp("", "justpg-")
	if err != nil {
		return nil, err
	}
	standby := &Local{Dir: dir, Port: port, settings: l.settings}
	standby.URL = strings.Replace(l.URL, fmt.Sprintf(":%d/", l.Port), fmt.Sprintf(":%d/", port), 1)
	standby.stop = func() error { standby.Crash(); return os.RemoveAll(dir) }
	if err := standby.copyFrom(ctx, l); err != nil {
		return nil, errors.Join(err, standby.Stop())
	}
	return standby, nil
}

func (l *Local) copyFrom(ctx context.Context, primary *Local) error {
	backup, err := l.Command("pg_basebackup", "--dbname", primary.URL, "-D", "data", "--write-recovery-conf",
		"--checkpoint=fast", "--no-sync", "--no-manifest")
	if err = errors.Join(err, Own(l.Dir)); err != nil {
		return err
	}
	if output, err := backup.CombinedOutput(); err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return l.Start(ctx)
}
