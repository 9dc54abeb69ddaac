package testdb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/internal/pgserver"
	"github.com/justpg/justpg/internal/schema"
)

// CitusURLVariable names the environment variable that gives the Citus tests a coordinator, as a superuser.
// Its database must have the extension and know the workers, which take the same login.
const CitusURLVariable = "JUSTPG_TEST_CITUS_URL"

type citusNode struct {
	Host string
	Port int
}

func (n citusNode) at(url string) string {
	return pgserver.With(pgserver.With(url, "host", n.Host), "port", strconv.Itoa(n.Port))
}

// A cluster is the coordinator, and then its workers. Each has databases of its own.
type cluster struct {
	url   string
	nodes []citusNode
}

var findCluster = sync.OnceValues(func() (cluster, error) {
	ctx, c := context.Background(), cluster{url: os.Getenv(CitusURLVariable)}
	if c.url == "" {
		return c, fmt.Errorf("set %s to the URL of a Citus coordinator", CitusURLVariable)
	}
	conn, err := pgx.Connect(ctx, c.url)
	if err != nil {
		return c, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, "select nodename, nodeport from pg_dist_node order by groupid")
	if c.nodes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[citusNode]); err == nil && len(c.nodes) < 3 {
		err = errors.New("pg_dist_node must list the coordinator and at least two workers")
	}
	return c, err
})

func execAt(url string, statements ...string) error {
	for _, sql := range statements {
		if err := (&pgserver.Server{URL: url}).Exec(context.Background(), sql); err != nil {
			return err
		}
	}
	return nil
}

// everywhere runs statements on each node, in database or else in that of the cluster's URL.
func (c cluster) everywhere(database string, statements ...string) (err error) {
	for _, node := range c.nodes {
		url := node.at(c.url)
		if database != "" {
			url = pgserver.With(url, "dbname", database)
		}
		err = errors.Join(err, execAt(url, statements...))
	}
	return err
}

// Citus's daemons come back to a database that is open, and keep it from being copied or dropped.
func closeDatabase(name string) string { return "alter database " + name + " allow_connections false" }

func (c cluster) createDatabase(template string) (name string, drop func() error, err error) {
	name = "justpg_" + strings.ToLower(rand.Text()[:12])
	drop = func() error {
		sql := "drop database if exists " + name + " with (force)"
		if c.everywhere("", closeDatabase(name), sql) == nil {
			return nil
		}
		return c.everywhere("", sql) // A daemon that was just starting can outlast the first try.
	}
	return name, drop, c.everywhere("", "create database "+name+" template "+template)
}

// Adding a worker rewrites its roles, which two databases cannot do at once.
var addingWorkers sync.Mutex

// citusTemplate makes a database that spans the cluster, and runs statements on its coordinator.
func citusTemplate(statements ...string) (string, error) {
	addingWorkers.Lock()
	defer addingWorkers.Unlock()
	c, err := findCluster()
	if err != nil {
		return "", err
	}
	name, drop, err := c.createDatabase("template0")
	atExit(drop)
	if err = errors.Join(err, c.everywhere(name, "create extension citus")); err != nil {
		return "", err
	}
	setup := []string{fmt.Sprintf("select citus_set_coordinator_host('%s', %d)", c.nodes[0].Host, c.nodes[0].Port)}
	for _, worker := range c.nodes[1:] {
		setup = append(setup, fmt.Sprintf("select citus_add_node('%s', %d)", worker.Host, worker.Port))
	}
	if err := execAt(pgserver.With(c.url, "dbname", name), append(setup, statements...)...); err != nil {
		return "", err
	}
	return name, c.everywhere("", closeDatabase(name),
		"select pg_terminate_backend(pid) from pg_stat_activity where datname = '"+name+"'")
}

var (
	emptyCitusTemplate  = sync.OnceValues(func() (string, error) { return citusTemplate() })
	distributedTemplate = sync.OnceValues(func() (string, error) {
		script, err := schema.Script()
		if err != nil {
			return "", err
		}
		return citusTemplate(script, "select justpg.distribute()")
	})
)

func createOnCitus(t testing.TB, template string) string {
	t.Helper()
	c, _ := findCluster()
	name, drop, err := c.createDatabase(template)
	t.Cleanup(func() { Check(t, drop()) })
	Check(t, err)
	return pgserver.With(c.url, "dbname", name)
}

// EmptyCitus returns the URL of a new Citus database without justpg.
func EmptyCitus(t testing.TB) string {
	t.Helper()
	return createOnCitus(t, Must(emptyCitusTemplate())(t))
}

// Distributed returns the URL of a new Citus database with justpg installed and distributed.
// URL and New give one to every test whose name starts with TestCitus.
func Distributed(t testing.TB) string {
	t.Helper()
	return createOnCitus(t, Must(distributedTemplate())(t))
}

// CitusRole is Role on the Citus cluster.
func CitusRole(t testing.TB, url string) (name, roleURL string) {
	t.Helper()
	c := Must(findCluster())(t)
	name, password := "justpg_"+strings.ToLower(rand.Text()[:12]), rand.Text()
	// Citus creates and drops it on the workers too.
	Check(t, execAt(url, fmt.Sprintf("create role %s login password '%s'", name, password)))
	atExit(func() error { return execAt(c.url, "drop role "+name) })
	return name, pgserver.With(pgserver.With(url, "user", name), "password", password)
}

// CitusWorker returns url changed to connect to the first worker.
func CitusWorker(t testing.TB, url string) string {
	t.Helper()
	return Must(findCluster())(t).nodes[1].at(url)
}
