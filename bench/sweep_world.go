package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/rueidis"
	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/driver/dashboard"
	"github.com/justpg/justpg/driver/web"
)

const (
	preparedKeys   = 200
	usualUnrelated = 5000
)

// A world is a database with what the sweep's calls work on, and with data that none of them names.
type world struct {
	*env
	*driver.DB
	sqlPool      *pgxpool.Pool
	clients      map[redisServer]rueidis.Client
	site         *httptest.Server
	keys, tokens []string
}

type redisServer struct{ peer, cached bool }

// unrelatedData has $1 of each thing, and one name of a queue, stream, tag or schedule for each hundred.
const unrelatedData = `cache_set('other-' || n, 'v', tags => array['other-' || n / 100])
	key_set('other-' || n, 'v', '1 hour', db => 2 * (n % 2))
	sorted_set_add('other-set-' || n / 100, 'm' || n, n)
	rl_hit('other-' || n, 10, '1 hour')
	lock_acquire('other-' || n, '1 hour')
	session_create(jsonb_build_object('other', n), user_id => 'other-' || n)
	stream_append('other-' || n / 100, '{}')
	stream_lease('other-' || n / 100, 'g', 50, '1 hour') where n % 100 = 0
	job_enqueue_many('other-' || n / 100, array_fill('{}'::jsonb, '{100}')) where n % 100 = 0
	job_enqueue_many('other-' || n / 100, array_fill('{}'::jsonb, '{50}'), now() + '1 day') where n % 100 = 0
	job_lease('other-' || n / 100, 50, '1 hour') j, job_complete(j.id, j.token) where n % 100 = 0
	job_schedule('other-' || n, '0 0 1 1 *', 'other-0') where n % 100 = 0`

const preparedSQL = `create table plain (id text primary key default gen_random_uuid())
	create table invalidating (like plain including all); select attach_invalidate('invalidating', array['row:{id}'])
	create table notifying (like plain including all); select attach_notify('notifying', 'rows')
	create table enqueuing (like plain including all); select attach_enqueue('enqueuing', 'rows')
	create table streaming (like plain including all); select attach_stream('streaming', 'rows')
	select count(stream_append('log', '%s')) from generate_series(1, 100)
	select stream_group_create('log', 'g'), job_batch_open('done', '{}')
	vacuum analyze`

const preparedRedis = `SET @key @value; HSET @hash a 1 b 2 c 3 d 4 e 5; RPUSH @list a b c d e; SADD @set a b c d e; ZADD @zset 1 a 2 b 3 c 4 d 5 e`

func newWorld(e *env, unrelated int) *world {
	e.sql(`do $$ begin execute format('alter database %I set search_path = public, justpg', current_database()); end $$`)
	w := &world{env: e, DB: e.justpg(), sqlPool: e.pool(recipeConnections), clients: map[redisServer]rueidis.Client{}}
	// The first jobs, so that the table can name them: 1 has finished, and 2 is its child.
	e.sql(`select job_enqueue('done', '{}')`, `select job_enqueue('done', '{}', depends_on => '{1}')`,
		`select job_complete(id, token) from job_lease('done')`)
	for line := range strings.Lines(unrelatedData) {
		for first := 0; first < unrelated; first += 1000 {
			must(w.sqlPool.Exec(e.ctx, "select count(*) from generate_series($1::integer, $2) n, "+line, first, min(first+1000, unrelated)-1))
		}
	}
	w.tokens = must(pgx.CollectRows(must(w.sqlPool.Query(e.ctx,
		`select session_create(jsonb_build_object('name', 'key-' || n), user_id => 'user-' || n) from generate_series(0, $1 - 1) n`, preparedKeys)), pgx.RowTo[string]))
	for n := range preparedKeys {
		w.keys = append(w.keys, call{n: n}.key("key"))
	}
	w.prepareRedis()
	e.sql(strings.Split(fmt.Sprintf(preparedSQL, cacheValue), "\n")...)
	w.serveSite()
	return w
}

// prepareRedis stores the same keys in justpg and in its peers.
func (w *world) prepareRedis() {
	ours, _ := w.serveRedis("--cache-db", "1")
	for server, address := range map[redisServer]string{
		{false, true}: ours, {false, false}: ours,
		{true, true}: w.redis(), {true, false}: w.redis("--appendonly", "yes", "--appendfsync", "always"),
	} {
		option := rueidis.ClientOption{InitAddress: []string{address}, ForceSingleClient: true, DisableCache: true}
		if server.cached {
			option.SelectDB = 1
		}
		client := must(rueidis.NewClient(option))
		w.onClose(client.Close)
		w.clients[server] = client

		commands := preparedRedis
		if server.peer {
			commands += "; XADD log MAXLEN 100 * payload @value; SET @token @value"
		}
		var storing errgroup.Group
		for command := range strings.SplitSeq(commands, "; ") {
			for n := range preparedKeys {
				storing.Go(func() error { return redisStep(client, command)(call{Context: w.ctx, world: w, n: n}) })
			}
		}
		check(storing.Wait())
	}
	check(redisStep(w.clients[redisServer{peer: true}], "XGROUP CREATE work g 0 MKSTREAM")(call{Context: w.ctx}))
}

func (w *world) serveSite() {
	ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	named := func(r *http.Request) (string, bool) { return r.PathValue("name"), true }
	mux := http.NewServeMux()
	mux.Handle("/bare", ok)
	mux.Handle("/limited", web.RateLimit(w.DB, "site", web.RateLimitConfig{Limits: []driver.Limit{{Max: 1e12, Period: time.Hour}}})(ok))
	mux.Handle("/session", web.NewSessions(w.DB, web.SessionConfig[map[string]any]{AllowHTTP: true}).Middleware(ok))
	mux.Handle("/channel/{name}", web.ChannelEvents(w.DB, named, web.EventsConfig{}))
	mux.Handle("/stream/{name}", web.StreamEvents(w.DB, named, web.EventsConfig{}))
	mux.Handle("/", dashboard.Handler(w.DB))
	w.site = httptest.NewServer(mux)
	w.site.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = manyCallers
	w.onClose(w.site.Close)
}

// visit gets a page with a session's cookie. Given send, it calls that and reads up to the first server-sent event.
func (c call) visit(path string, send func() error) error {
	request, err := http.NewRequestWithContext(c, http.MethodGet, c.site.URL+path, nil)
	if err != nil {
		return err
	}
	request.AddCookie(&http.Cookie{Name: "session", Value: c.tokens[c.n]})
	response, err := c.site.Client().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	} else if send == nil {
		return errorOf(io.Copy(io.Discard, response.Body))
	} else if err := send(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "data:") {
			return nil
		}
	}
	return fmt.Errorf("%s ended without an event", path)
}
