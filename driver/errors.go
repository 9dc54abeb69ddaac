package driver

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Errors for [errors.Is]. The server's own error, which names the argument, stays in the chain.
var (
	// ErrRequired is a missing value (SQLSTATE 22004).
	ErrRequired = errors.New("justpg: missing argument")
	// ErrInvalid is a bad value (SQLSTATE 22023), or text that PostgreSQL cannot hold.
	ErrInvalid = errors.New("justpg: invalid argument")
	// ErrTooLarge is input past a limit (SQLSTATE 54000).
	ErrTooLarge = errors.New("justpg: argument over its limit")
	// ErrNotInstalled means that the database has no justpg schema, or an older one than this driver needs.
	ErrNotInstalled = errors.New(`justpg: the schema is missing or out of date; install it with "justpg migrate" or DB.Migrate`)
	// ErrReadOnly means that the server is a standby or the transaction is read-only.
	ErrReadOnly = errors.New("justpg: this call needs a writable connection to the primary, not a standby or a read-only transaction")
	// ErrClosed means that the DB or the subscription was closed.
	ErrClosed = errors.New("justpg: closed")
)

// classify adds the matching sentinel to a server error.
func classify(err error) error {
	if isUnencodable(err) {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	var kind error
	switch code := pgErr.Code; {
	case code == "22004":
		kind = ErrRequired
	case strings.HasPrefix(code, "22"):
		kind = ErrInvalid
	case code == "54000":
		kind = ErrTooLarge
	case code == "JP410":
		kind = ErrTrimmed
	case (code == "3F000" || code == "42883" || code == "42P01") && strings.Contains(pgErr.Message, "justpg"):
		kind = ErrNotInstalled
	case code == "25006", code == "0A000" && pgErr.Routine == "get_relation_info": // An unlogged table, on a standby.
		kind = ErrReadOnly
	default:
		return err
	}
	return fmt.Errorf("%w: %w", kind, err)
}

// sqlState returns the code of an error that rolled its statement back, and "" for any other.
func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.SeverityUnlocalized == "ERROR" {
		return pgErr.Code
	}
	return ""
}

// isContention says whether the statement lost to another transaction, and may simply be sent again.
func isContention(err error) bool {
	code := sqlState(err)
	return code == "55P03" || code == "40001" || code == "40P01"
}

// isCallersFault says whether one argument of a merged statement can have caused err.
func isCallersFault(err error) bool {
	code := sqlState(err)
	return code != "" && slices.Contains([]string{"22", "23", "54", "55", "JP", "P0"}, code[:2]) || isUnencodable(err)
}

const unencodable = "failed to encode args"

// isUnencodable says whether an argument could not be sent: an int beyond 32 bits, which pgx refuses with an
// error that has no type, or a NUL, which in the simple protocol ends the query early.
func isUnencodable(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Routine == "pq_getmsgend"
	}
	return err != nil && strings.HasPrefix(err.Error(), unencodable)
}

// withoutURL keeps a malformed URL out of its error: pgx cannot always find the password in one to hide it.
func withoutURL(err error, name string) error {
	if parseErr, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parseErr.ConnString = name
	}
	return err
}

// catchPanic, deferred, makes a handler's panic its error.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
	}
}
