-- Fires due ticks. The job and the schedule's new time commit together, so each tick fires once.
create or replace function justpg._cron_fire(now timestamptz, batch integer)
returns integer language plpgsql as $$
declare
  -- Upkeep may run only once a minute, so a tick is not missed until it is later than that.
  missed_before constant timestamptz := now - interval '90 seconds';
  schedule justpg._job_schedules;
  tick timestamptz;
  handled integer := 0;
begin
  for schedule in
    select * from justpg._job_schedules s where s.next_run_at <= now order by s.next_run_at limit batch for update skip locked
  loop
    tick := schedule.next_run_at;
    if schedule.missed = 'skip' and tick <= missed_before then
      tick := justpg.cron_next(schedule.cron, missed_before, schedule.time_zone);
    end if;

    begin
      while tick <= now and handled < batch loop
        perform justpg.job_enqueue(schedule.queue, schedule.payload, tick, schedule.priority, schedule.max_attempts,
          schedule.unique_key, timeout => schedule.timeout,
          metadata => jsonb_build_object('schedule', schedule.name, 'tick', tick));
        handled := handled + 1;
        schedule.last_run_at := tick;
        tick := justpg.cron_next(schedule.cron, case when schedule.missed = 'once' and tick <= missed_before then now else tick end,
                                 schedule.time_zone);
      end loop;

      update justpg._job_schedules s set next_run_at = tick, last_run_at = schedule.last_run_at where s.name = schedule.name;
    exception when lock_not_available then
      -- An open transaction has its unique key. It stays due, and the other schedules go on.
      null;
    end;
    exit when handled >= batch;
  end loop;
  return handled;
end $$;
