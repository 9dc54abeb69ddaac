package dashboard

import (
	"context"
	"net/url"
	"strings"
)

func (d *dashboard) overview(ctx context.Context, _ url.Values) (record, error) {
	now, err := d.monitor.read(ctx, fastRefresh)
	queues := now.stats.table("queue", "ready")
	return record{"stats": now.stats, "charts": charts(now.history), "checks": len(now.findings), "queues": queues[:min(len(queues), 6)]}, err
}

func (d *dashboard) health(ctx context.Context, _ url.Values) (record, error) {
	now, err := d.monitor.read(ctx, fastRefresh)
	if err != nil {
		return nil, err
	}
	tasks, err := d.rows(ctx, "select * from justpg.upkeep_status()")
	if err != nil {
		return nil, err
	}
	settings, err := d.rows(ctx, "select name, value, description from justpg.settings order by name")
	return record{"findings": now.findings, "tables": now.stats.table("table", "bytes"), "tasks": tasks, "settings": settings}, err
}

func (d *dashboard) schedules(ctx context.Context, _ url.Values) (record, error) {
	schedules, err := d.rows(ctx, `select name, cron, time_zone, missed, queue, next_run_at, last_run_at, `+preview("payload")+` as payload
		from justpg.job_schedules order by name limit $1`, mostRows)
	return record{"schedules": schedules, "cut": len(schedules) == mostRows}, err
}

func (d *dashboard) streams(ctx context.Context, _ url.Values) (record, error) {
	streams, err := d.rows(ctx, `select stream, length, oldest_at, newest_at, max_length, date_part('epoch', max_age) as max_age
		from justpg.streams order by stream limit $1`, mostRows)
	if err != nil {
		return nil, err
	}
	groups, err := d.rows(ctx, `select stream, consumer_group, lag, unacknowledged, oldest_at
		from justpg.stream_groups order by stream, consumer_group limit $1`, mostRows)
	return record{"streams": streams, "groups": groups, "cut": len(streams) == mostRows || len(groups) == mostRows}, err
}

func (d *dashboard) triggers(ctx context.Context, _ url.Values) (record, error) {
	attachments, err := d.rows(ctx, `select tbl::text, kind, target, columns, keys, tags, problem
		from justpg.attachments order by problem is null, 1, 2, 3 limit $1`, mostRows)
	return record{"attachments": attachments, "cut": len(attachments) == mostRows}, err
}

func (d *dashboard) cache(ctx context.Context, query url.Values) (record, error) {
	now, err := d.monitor.read(ctx, fastRefresh)
	key := query.Get("key")
	data := record{"stats": now.stats, "spaced": key != strings.TrimSpace(key)}
	if err != nil || key == "" {
		return data, err
	}
	data["entries"], err = d.rows(ctx, `select substr(value, 1, $2) as value, octet_length(value) as size, tags,
			nullif(expires_at, 'infinity') as expires_at
		from justpg.cache_entries(array[$1::text]) where expires_at is not null`, key, shownBytes+1)
	return data, err
}

// channels tries the subscription first, since a browser does not show why an event stream was refused.
func (d *dashboard) channels(ctx context.Context, query url.Values) (record, error) {
	if channel := query.Get("channel"); channel != "" {
		subscription, err := d.db.Events.Subscribe(ctx, channel)
		if err != nil {
			return nil, err
		}
		subscription.Close()
	}
	return record{}, nil
}
