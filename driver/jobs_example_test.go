package driver_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleWorker() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()

	type Email struct{ To string }
	if _, err := db.Jobs.Enqueue(ctx, "send-email", Email{To: "a@example.com"}); err != nil {
		log.Panic(err)
	}

	worker := db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle("send-email", driver.Typed(func(_ context.Context, job *driver.Job, email Email) error {
		fmt.Println("attempt", job.Attempt, "to", email.To)
		return nil
	}))
	// A service calls Run, which works until ctx ends.
	if err := worker.Drain(ctx); err != nil {
		log.Panic(err)
	}
	// Output: attempt 1 to a@example.com
}

func ExampleJobs_Complete() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()
	if _, err := db.Pool().Exec(ctx, "create table credits (amount integer); select justpg.job_enqueue('credit', '5')"); err != nil {
		log.Panic(err)
	}

	// The row and the job's end commit together, so the credit is made exactly once.
	worker := db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle("credit", driver.Typed(func(ctx context.Context, job *driver.Job, amount int) error {
		return pgx.BeginFunc(ctx, db.Pool(), func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, "insert into credits values ($1)", amount); err != nil {
				return err
			}
			return db.WithTx(tx).Jobs.Complete(ctx, job)
		})
	}))

	var total int
	if err := errors.Join(worker.Drain(ctx), db.Pool().QueryRow(ctx, "select sum(amount) from credits").Scan(&total)); err != nil {
		log.Panic(err)
	}
	fmt.Println(total)
	// Output: 5
}

func ExampleJobs_Wait() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()

	worker := db.Jobs.NewWorker(driver.WorkerConfig{})
	worker.Handle("square", driver.Typed(func(_ context.Context, job *driver.Job, n int) error {
		job.Result = n * n
		return nil
	}))
	worker.Handle("sum", func(ctx context.Context, job *driver.Job) error {
		parents, err := db.Jobs.Parents(ctx, job.ID)
		sum := 0
		for _, parent := range parents {
			var square int
			err = errors.Join(err, json.Unmarshal(parent.Result, &square))
			sum += square
		}
		job.Result = sum
		return err
	})

	squares, err := db.Jobs.EnqueueMany(ctx, []driver.NewJob{{Queue: "square", Payload: 3}, {Queue: "square", Payload: 4}})
	if err != nil {
		log.Panic(err)
	}
	id, err := db.Jobs.Enqueue(ctx, "sum", nil, driver.JobDependsOn(squares...))
	if err := errors.Join(err, worker.Drain(ctx)); err != nil {
		log.Panic(err)
	}

	job, err := db.Jobs.Wait(ctx, id)
	fmt.Println(string(job.Result), err)
	// Output: 25 <nil>
}

// A handler is a function, so a unit test needs no database.
func ExampleJobHandler() {
	double := driver.Typed(func(ctx context.Context, job *driver.Job, n int) error {
		job.Result = 2 * n
		return job.Progress(ctx, "done")
	})

	job := &driver.Job{Payload: json.RawMessage("21")}
	err := double(context.Background(), job)
	fmt.Println(job.Result, err)
	// Output: 42 <nil>
}
