package driver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// When a network goes silent, as when the server's host vanishes, TCP takes many minutes to say so.
// Until then each pooled connection would swallow a call and keep its place in the pool.

const (
	// How long an answer, or a goodbye, can be on its way.
	inTransitLimit      = 500 * time.Millisecond
	sendingLimitPerByte = 250 * time.Nanosecond // 4 MB a second.
	// How long each of a URL's hosts gets, unless it has a connect_timeout.
	connectLimit = 5 * time.Second
)

var errSilence = errors.New("the server has stopped answering")

// limitSilence keeps pgx's own waits on a silent connection short, for a pool that the driver makes.
func limitSilence(config *pgxpool.Config) {
	config.PingTimeout = cmp.Or(config.PingTimeout, silenceLimit/2)
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectLimit)
	// pgx would wait 15 seconds for the server to hang up.
	config.BeforeClose = func(conn *pgx.Conn) {
		socket := conn.PgConn().Conn()
		time.AfterFunc(inTransitLimit, func() { _ = socket.Close() })
	}
}

// underWay is the set of the driver's statements that await an answer on the pool.
type underWay struct {
	mu         sync.Mutex
	statements map[*statement]struct{}
}

type statement struct {
	backend uint32
	socket  net.Conn
	size    int
}

// queryPool runs one statement on the pool.
func (c *core) queryPool(ctx context.Context, sql string, args []any, each func(scanner) error) error {
	conn, err := c.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	pgConn, u := conn.Conn().PgConn(), &c.underWay
	s := &statement{backend: pgConn.PID(), socket: pgConn.Conn(), size: sizeOf(args)}
	u.mu.Lock()
	if u.statements == nil {
		u.statements = map[*statement]struct{}{}
	}
	u.statements[s] = struct{}{}
	u.mu.Unlock()
	defer func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.statements, s)
	}()
	return pgxQuerier{conn}.query(ctx, sql, args, each)
}

// cutSilentConnections follows a silence on the listener's connection. It replaces the pool's idle
// connections, and fails the driver's statements that the server is not working on. It leaves the
// application's own statements and transactions alone, as the server may only have been slow.
func (c *core) cutSilentConnections() {
	c.pool.Reset()
	u := &c.underWay
	u.mu.Lock()
	suspects := slices.Collect(maps.Keys(u.statements))
	u.mu.Unlock()
	if len(suspects) == 0 {
		return
	}

	working, err := c.workingBackends()
	for ; err != nil; working, err = c.workingBackends() {
		if !sleep(c.ctx, maxRedial) {
			return
		}
	}
	for _, s := range suspects {
		if !slices.Contains(working, s.backend) {
			// To the server, a large statement that is still being sent looks like one that was lost.
			time.AfterFunc(inTransitLimit+time.Duration(s.size)*sendingLimitPerByte, func() { u.cut(s) })
		}
	}
}

func (u *underWay) cut(s *statement) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, waiting := u.statements[s]; waiting {
		_ = s.socket.Close()
	}
}

func (c *core) workingBackends() (pids []uint32, err error) {
	conn, err := c.listener.connect(c.ctx, "justpg probe", nil)
	if err != nil {
		return nil, err
	}
	defer closeConn(conn)
	ctx, cancel := context.WithTimeout(c.ctx, silenceLimit)
	defer cancel()
	list, err := selectText(ctx, conn, `select coalesce(pg_catalog.json_agg(pid), '[]') from pg_catalog.pg_stat_activity
		where state = 'active' and wait_event_type is distinct from 'Client'`)
	if err != nil {
		return nil, err
	}
	return decodeJSON[[]uint32]([]byte(list))
}
