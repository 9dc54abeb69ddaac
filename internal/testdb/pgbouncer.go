package testdb

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/justpg/justpg/internal/pgserver"
)

// PgBouncer puts a pooler with the given pool_mode in front of url, and returns the URL through it.
func PgBouncer(t testing.TB, url, mode string) string {
	t.Helper()
	config := Must(pgconn.ParseConfig(url))(t)
	port := Must(pgserver.FreePort())(t)
	dir := Must(os.MkdirTemp("", "justpg-pgbouncer-"))(t)
	t.Cleanup(func() { Check(t, os.RemoveAll(dir)) })
	ini, password := filepath.Join(dir, "pgbouncer.ini"), ""
	if config.Password != "" {
		password = "password=" + config.Password
	}
	Check(t, errors.Join(os.WriteFile(ini, fmt.Appendf(nil, `[databases]
* = host=%s port=%d user=%s %s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = %s
`, config.Host, config.Port, config.User, password, port, mode), 0o600), pgserver.Own(dir), pgserver.Own(ini)))

	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's, which is not on an ordinary user's PATH.
	}
	cmd := exec.Command(program, "--quiet", ini)
	pgserver.Unprivileged(cmd)
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	// Before 1.21, PgBouncer cannot carry prepared statements between transactions.
	pooled := pgserver.With(pgserver.With(atPort(url, port), "sslmode", "disable"), "default_query_exec_mode", "cache_describe")
	Eventually(t, "PgBouncer answers", func() bool { return (&pgserver.Server{URL: pooled}).Exec(t.Context(), "select") == nil })
	return pooled
}
