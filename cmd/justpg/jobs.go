package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/justpg/justpg/driver"
)

type jobsCommand struct {
	List    jobsListCommand    `cmd:"" help:"List jobs: the newest first, or with a filter by state and queue."`
	Show    jobsShowCommand    `cmd:"" help:"Show one job, with its payload, errors and dependencies."`
	Redrive jobsRedriveCommand `cmd:"" help:"Run dead or cancelled jobs again."`
	Cancel  jobsCancelCommand  `cmd:"" help:"Cancel jobs, whether or not they have started."`
}

type jobsListCommand struct {
	Queue string `placeholder:"NAME" help:"Only this queue."`
	State string `placeholder:"STATE" help:"Only this state: scheduled, waiting, ready, running, completed, dead or cancelled."`
	Limit int    `default:"50" help:"How many jobs, up to 10000."`
	After string `placeholder:"CURSOR" help:"Go on from where an earlier page ended."`
	jsonFlag
}

func (c jobsListCommand) Validate() error {
	if c.Limit < 1 || c.Limit > 10000 {
		return errors.New("--limit must be between 1 and 10000")
	}
	return nil
}

func (c jobsListCommand) Run(ctx context.Context, db *driver.DB) error {
	jobs, next, err := db.Jobs.List(ctx, driver.JobFilter{Queue: c.Queue, State: driver.JobState(c.State), After: c.After, Count: c.Limit})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(map[string]any{"jobs": jobs, "next": next})
	case len(jobs) == 0:
		fmt.Println("No job matches.")
		return nil
	}
	rows := [][]string{{"ID", "QUEUE", "STATE", "ATTEMPT", "CREATED", "PAYLOAD", "LAST ERROR"}}
	for _, job := range jobs {
		lastError := ""
		if len(job.Errors) > 0 {
			lastError = job.Errors[len(job.Errors)-1].Error
		}
		rows = append(rows, []string{fmt.Sprint(job.ID), job.Queue, string(job.State), fmt.Sprintf("%d/%d", job.Attempt, job.MaxAttempts),
			job.CreatedAt.Local().Format(time.DateTime), shorten(string(job.Payload)), shorten(lastError)})
	}
	if err := printTable(rows); err != nil || next == "" {
		return err
	}
	fmt.Fprintln(os.Stderr, "For the next page, add --after", next)
	return nil
}

func shorten(text string) string {
	if start := fmt.Sprintf("%.40s", text); start != text {
		return start + "…"
	}
	return text
}

type jobsShowCommand struct {
	ID int64 `arg:"" help:"The job's id."`
	jsonFlag
}

func (c jobsShowCommand) Run(ctx context.Context, db *driver.DB) error {
	job, err := db.Jobs.Get(ctx, c.ID)
	if err != nil {
		return err
	}
	parents, err := db.Jobs.Parents(ctx, c.ID)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(struct {
			driver.JobInfo
			DependsOn []driver.JobParent `json:"depends_on,omitempty"`
		}{job, parents})
	}

	var rows [][]string
	add := func(label, value string) {
		for line := range strings.Lines(value) {
			rows, label = append(rows, []string{label, strings.TrimRight(strings.ReplaceAll(line, "\t", "  "), "\r\n")}), ""
		}
	}
	add("id", fmt.Sprint(job.ID))
	add("queue", job.Queue)
	add("state", string(job.State))
	add("attempt", fmt.Sprintf("%d of %d", job.Attempt, job.MaxAttempts))
	add("priority", fmt.Sprint(job.Priority))
	add("group", job.GroupKey)
	add("unique key", job.UniqueKey)
	add("created", moment(job.CreatedAt))
	add("due", moment(job.RunAt))
	add("started", moment(job.StartedAt))
	add("lease ends", moment(job.LeaseExpiresAt))
	add("finished", moment(job.FinishedAt))
	add("payload", string(job.Payload))
	add("metadata", string(job.Metadata))
	add("progress", string(job.Progress))
	add("result", string(job.Result))
	for _, parent := range parents {
		add("depends on", fmt.Sprintf("%d (%s)", parent.ID, parent.State))
	}
	for _, e := range job.Errors {
		add("error", fmt.Sprintf("attempt %d, %s\n%s", e.Attempt, moment(e.At), e.Error))
	}
	return printTable(rows)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime + " MST")
}

type jobsRedriveCommand struct {
	IDs   []int64 `arg:"" optional:"" name:"id" help:"The jobs' ids."`
	Queue string  `placeholder:"NAME" help:"Redrive all dead letters of this queue, in place of ids."`
	jsonFlag
}

func (c jobsRedriveCommand) Validate() error {
	if (len(c.IDs) == 0) == (c.Queue == "") {
		return errors.New("give either job ids or --queue")
	}
	return nil
}

func (c jobsRedriveCommand) Run(ctx context.Context, db *driver.DB) error {
	if c.Queue == "" {
		return c.changeJobs(ctx, db, c.IDs, "redriven", db.Jobs.Redrive)
	}
	count, err := db.Jobs.RedriveQueue(ctx, c.Queue)
	if err != nil {
		return err
	}
	return c.printCount("redriven", count)
}

type jobsCancelCommand struct {
	IDs []int64 `arg:"" name:"id" help:"The jobs' ids."`
	jsonFlag
}

func (c jobsCancelCommand) Run(ctx context.Context, db *driver.DB) error {
	return c.changeJobs(ctx, db, c.IDs, "cancelled", db.Jobs.Cancel)
}

// changeJobs changes every job that it can, and fails with the reason for each of the others.
func (f jsonFlag) changeJobs(ctx context.Context, db *driver.DB, ids []int64, done string, change func(context.Context, int64) (bool, error)) error {
	var count int
	var refusals []error
	for _, id := range ids {
		changed, err := change(ctx, id)
		if err != nil {
			refusals = append(refusals, err)
			break
		}
		if changed {
			count++
			continue
		}
		job, err := db.Jobs.Get(ctx, id)
		if err == nil {
			err = fmt.Errorf("justpg: job %d is %s, so it cannot be %s", id, job.State, done)
		}
		refusals = append(refusals, err)
	}
	return errors.Join(append(refusals, f.printCount(done, count))...)
}

func (f jsonFlag) printCount(done string, count int) error {
	if f.JSON {
		return printJSON(map[string]int{done: count})
	}
	_, err := fmt.Println(count, done)
	return err
}
