create table if not exists logtail (
  id bigint generated always as identity primary key,
  at timestamptz not null default now(),
  level text not null default 'info',
  message text not null
);

select justpg.attach_stream('logtail', 'logtail', columns => array['at', 'level', 'message']);
select justpg.stream_configure('logtail', max_length => 1000);
