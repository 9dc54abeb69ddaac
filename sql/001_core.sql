comment on schema justpg is 'Cache, events, jobs, rate limits, sessions and locks. Names that start with an underscore are internal.';

-- Each feature's migration declares its settings here, with their defaults.
create table justpg._settings (
  name text primary key,
  value text not null,
  type text not null check (type in ('integer', 'interval', 'size')),
  description text not null
);
