-- The next jobs of one queue in one state, in the order of that state's index, after the place `after`.
create or replace function justpg._job_list_line(queue text, state justpg._job_state, after jsonb, count integer)
returns table (id bigint, place jsonb) language plpgsql as $$
#variable_conflict use_variable
declare
  at constant timestamptz := after ->> 'at';
  last_id constant bigint := after ->> 'id';
begin
  if state >= 'completed' then
    return query
    select f.id, jsonb_build_object('at', f.finished_at, 'id', f.id)
    from justpg._finished_jobs f
    where f.queue = queue and f.state = state and (f.finished_at, f.id) < (coalesce(at, 'infinity'), coalesce(last_id, 0))
    order by f.finished_at desc, f.id desc
    limit count;
  elsif state = 'ready' then
    return query
    select j.id, jsonb_build_object('group', j.group_key, 'rank', j.rank, 'at', j.run_at, 'id', j.id)
    from justpg._jobs j
    where j.due_at is null and j.queue = queue
      and (j.group_key, j.rank, j.run_at, j.id) > (coalesce(after ->> 'group', ''),
        coalesce((after ->> 'rank')::integer, -2000000000), coalesce(at, '-infinity'), coalesce(last_id, 0))
    order by j.group_key, j.rank, j.run_at, j.id
    limit count;
  else
    return query
    select j.id, jsonb_build_object('at', j.due_at, 'id', j.id)
    from justpg._jobs j
    where j.due_at is not null and j.queue = queue and j.state = state
      and (j.due_at, j.id) > (coalesce(at, '-infinity'), coalesce(last_id, 0))
    order by j.due_at, j.id
    limit count;
  end if;
end $$;

create or replace function justpg._job_page(queue text, state text, after text, count integer)
returns table (id bigint, cursor text) language plpgsql as $$
#variable_conflict use_variable
declare
  lacking integer := justpg._in_range('count', count, 1, 10000);
  resume jsonb;
  before_id bigint;
  line record;
  listed integer;
begin
  queue := case when queue is not null then justpg._valid_name('queue', queue) end;
  if state is not null then
    state := justpg._valid_choice('state', state, enum_range(null::justpg._job_state)::text[]);
  end if;
  begin
    resume := convert_from(decode(after, 'hex'), 'UTF8')::jsonb;
    before_id := coalesce((resume ->> 'id')::bigint, 9223372036854775807);
  exception when data_exception then
    raise exception 'justpg: after must be a cursor that job_list returned' using errcode = '22023';
  end;

  if queue is null and state is null then
    return query
    select j.id, justpg._job_list_cursor(jsonb_build_object('id', j.id))
    from ((select j.id from justpg._jobs j where j.id < before_id order by j.id desc limit count)
          union all
          (select f.id from justpg._finished_jobs f where f.id < before_id order by f.id desc limit count)) j
    order by j.id desc
    limit count;
    return;
  end if;

  -- A scheduled job whose time has come is ready, though no lease has moved it yet.
  for line in
    select l.step, l.shown, l.stored, n.queue
    from (values (1, 'running', 'running'), (2, 'ready', 'ready'), (3, 'ready', 'scheduled'), (4, 'scheduled', 'scheduled'),
                 (5, 'waiting', 'waiting'), (6, 'dead', 'dead'), (7, 'completed', 'completed'), (8, 'cancelled', 'cancelled'))
         l (step, shown, stored),
      (select n.queue from justpg._queue_names n where queue is null union all select queue where queue is not null) n
    where l.shown = coalesce(state, l.shown)
      and (resume is null or (l.step, n.queue) >= ((resume ->> 'step')::integer, resume ->> 'queue'))
    order by l.step, n.queue
  loop
    return query
    select j.id, justpg._job_list_cursor(j.place || jsonb_build_object('step', line.step, 'queue', line.queue))
    from justpg._job_list_line(line.queue, line.stored::justpg._job_state,
      case when (line.step, line.queue) = ((resume ->> 'step')::integer, resume ->> 'queue') then resume
           when line.shown = 'scheduled' then jsonb_build_object('at', statement_timestamp(), 'id', 9223372036854775807) end,
      lacking) j
    where line.step <> 3 or (j.place ->> 'at')::timestamptz <= statement_timestamp();
    get diagnostics listed = row_count;
    lacking := lacking - listed;
    exit when lacking = 0;
  end loop;
end $$;

create or replace function justpg.job_list(
  queue text default null, state text default null, after text default null, count integer default 100
) returns table (job justpg.jobs, cursor text)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
declare
  ids bigint[];
  cursors text[];
begin
  select array_agg(p.id), array_agg(p.cursor) into ids, cursors from justpg._job_page(queue, state, after, count) p;
  -- Planned each time: a plan made on an empty table would read a whole state's index.
  return query execute
    'select j, p.cursor from unnest($1, $2) with ordinality p (id, cursor, place)
     join justpg.jobs j on j.id = p.id where j.id = any($1) order by p.place' using ids, cursors;
end $$;

comment on function justpg.job_list is
  'A page of the view jobs, at the same cost however many there are. Pass the last cursor as after. With no filter the newest come first; with one they go by state and queue, live jobs in the order they are due and finished ones latest first.';

create or replace function justpg._job_list_cursor(place jsonb)
returns text language sql stable as $$
  select encode(convert_to(place::text, 'UTF8'), 'hex')
$$;
