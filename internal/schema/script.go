// Package schema turns the tern migrations into one script that installs or upgrades justpg.
package schema

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/jackc/tern/v2/migrate"

	"github.com/justpg/justpg/sql"
)

// The lock is tern's, so that the script and tern exclude each other. It is taken for the
// transaction only, which unlike tern's own use of it is safe behind a transaction pooler.
const preamble = `-- Installs or upgrades justpg. Safe to run again, and from several places at once.
begin isolation level read committed;
set local client_min_messages = warning;
set local statement_timeout = 0;
set local lock_timeout = 0;
set local standard_conforming_strings = on;
do $$
begin
  perform pg_advisory_xact_lock(9628173550095224);
  if not exists (select from pg_namespace where nspname = 'justpg') then
    create schema justpg;
  end if;
  if not exists (select from pg_tables where schemaname = 'justpg' and tablename = 'schema_version') then
    create table justpg.schema_version (version int4 not null primary key);
    insert into justpg.schema_version values (0);
  end if;
end $$;
`

const step = `
-- %[2]s
do $step$
begin
  if (select version from justpg.schema_version) < %[1]d then
    execute $migration$
%[3]s
$migration$;
    update justpg.schema_version set version = %[1]d;
  end if;
end $step$;
`

// Script returns SQL that applies, in one transaction, the migrations that a database lacks.
// It leaves a newer schema as it is.
var Script = sync.OnceValues(func() (string, error) { return Render(sql.Files) })

// Render is Script for any directory of migrations.
func Render(files fs.FS) (string, error) {
	migrator, err := migrate.NewMigrator(context.Background(), nil, "justpg.schema_version")
	if err != nil {
		return "", err
	}
	if err := migrator.LoadMigrations(files); err != nil {
		return "", err
	}
	var script strings.Builder
	script.WriteString(preamble)
	for i, m := range migrator.Migrations {
		fmt.Fprintf(&script, step, m.Sequence, m.Name, lockingAhead(m.UpSQL, migrator.Migrations[i+1:]))
	}
	script.WriteString("\ncommit;\n")
	return script.String(), nil
}

var (
	lockCall  = regexp.MustCompile(`select justpg\._lock_for_upgrade\([^)]*\);`)
	tableName = regexp.MustCompile(`'[^']+'`)
)

// lockingAhead makes a migration take the later ones' locks together with its own. The script is one
// transaction, so to wait for them afterwards, with the first still held, could deadlock an application.
func lockingAhead(up string, later []*migrate.Migration) string {
	return lockCall.ReplaceAllStringFunc(up, func(call string) string {
		tables := tableName.FindAllString(call, -1)
		for _, m := range later {
			for _, name := range tableName.FindAllString(lockCall.FindString(m.UpSQL), -1) {
				tables = append(tables, "pg_catalog.to_regclass("+name+")")
			}
		}
		return "select justpg._lock_for_upgrade(" + strings.Join(tables, ", ") + ");"
	})
}
