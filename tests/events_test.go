package tests

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func subscribe(t *testing.T, db *driver.DB, channel string) *driver.Subscription {
	t.Helper()
	return testdb.Must(db.Events.Subscribe(t.Context(), channel))(t)
}

func nextMessage(t *testing.T, s *driver.Subscription) (driver.Message, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	return s.Receive(ctx)
}

func expectMessages(t *testing.T, s *driver.Subscription, payloads ...string) {
	t.Helper()
	for i, want := range payloads {
		if got := testdb.Must(nextMessage(t, s))(t); string(got.Payload) != want {
			t.Fatalf("message %d is %.40q (%d bytes), want %.40q (%d bytes)", i, got.Payload, len(got.Payload), want, len(want))
		}
	}
}

func expectNotifications(t *testing.T, conn *pgx.Conn, payloads ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for _, want := range payloads {
		testdb.Equal(t, testdb.Must(conn.WaitForNotification(ctx))(t).Payload, want)
	}
}

func listenOn(t *testing.T, url, channel string) *pgx.Conn {
	conn := testdb.Connect(t, url)
	testdb.Exec(t, conn, "listen "+pgx.Identifier{channel}.Sanitize())
	return conn
}

// keepRelaying starts a relay and keeps it from stopping until release is called.
func keepRelaying(t *testing.T, url string) (release func()) {
	t.Helper()
	holder := beginOn(t, url, pgx.ReadCommitted)
	testdb.Exec(t, holder, "select pg_advisory_xact_lock_shared(justpg._lock_class('outbox writers'), 0)")
	db := testdb.Open(t, url, driver.WithoutUpkeep())
	defer db.Close() // The relay carries on without it.
	testdb.Eventually(t, "a relay runs", func() bool {
		testdb.Exec(t, db.Pool(), `notify "justpg:relay"`)
		return testdb.Must(db.Events.RelayState(t.Context()))(t) == "running"
	})
	return func() { testdb.Check(t, holder.Rollback(t.Context())) }
}

func withAndWithoutRelay(t *testing.T, test func(t *testing.T, url string, db *driver.DB)) {
	t.Parallel()
	for _, mode := range []string{"direct", "relayed"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			url := testdb.URL(t)
			if mode == "relayed" {
				defer keepRelaying(t, url)()
			}
			test(t, url, testdb.Open(t, url, driver.WithoutRelay(), driver.WithoutUpkeep()))
		})
	}
}

func TestSubscriberGetsEveryMessage(t *testing.T) {
	withAndWithoutRelay(t, func(t *testing.T, url string, db *driver.DB) {
		s, plain := subscribe(t, db, "c"), listenOn(t, url, "c")
		var allBytes []byte
		for b := range 256 {
			allBytes = append(allBytes, byte(b))
		}
		fits := strings.Repeat("x", 7999)
		payloads := []string{"same", "same", "same", "same", "", string(allBytes), fits, fits + "x", strings.Repeat("é€", 300_000), "a\nb"}

		rolledBack := beginOn(t, url, pgx.ReadCommitted)
		testdb.Check(t, errors.Join(db.WithTx(rolledBack).Events.Publish(t.Context(), "c", []byte("never")), rolledBack.Rollback(t.Context())))
		tx := beginOn(t, url, pgx.RepeatableRead)
		for _, payload := range payloads {
			testdb.Check(t, db.WithTx(tx).Events.Publish(t.Context(), "c", []byte(payload)))
		}
		testdb.Exec(t, tx, "savepoint s; select justpg.publish('c', 'never'); rollback to s; select justpg.publish_bytes('c', 'text')")
		testdb.Check(t, tx.Commit(t.Context()))
		expectMessages(t, s, append(payloads, "text")...)

		testdb.Exec(t, db.Pool(), "notify c, 'bare'")
		expectMessages(t, s, "bare")
		var heard []string
		for len(heard) < 6 {
			if payload := testdb.Must(plain.WaitForNotification(t.Context()))(t).Payload; payload != "same" || len(heard) == 0 {
				heard = append(heard, payload)
			}
		}
		testdb.Equal(t, heard, []string{"same", "", fits, "a\nb", "text", "bare"})
	})
}

func TestRepeatsFromSeparateCallsNeverFold(t *testing.T) {
	withAndWithoutRelay(t, func(t *testing.T, url string, db *driver.DB) {
		plain := listenOn(t, url, "c")
		inParallel(t, 100, func(int) error { return db.Events.Publish(t.Context(), "c", []byte("same")) })
		testdb.Exec(t, db.Pool(), "select justpg.publish('c', 'end')")
		expectNotifications(t, plain, strings.Fields(strings.Repeat("same ", 100)+"end")...)
	})
}

func TestChannelNamesAndPatterns(t *testing.T) {
	withAndWithoutRelay(t, func(t *testing.T, _ string, db *driver.DB) {
		long := strings.Repeat("n", 63)
		channels := []string{"Orders", "orders", long, long + "a", long + "b", `"; drop table x; --`, "orders/é"}
		var subscriptions []*driver.Subscription
		for _, channel := range channels {
			subscriptions = append(subscriptions, subscribe(t, db, channel))
		}
		pattern := testdb.Must(db.Events.SubscribePattern(t.Context(), "[n-o]r?ers*"))(t)
		for range 2 {
			testdb.Exec(t, db.Pool(), "select justpg.publish_many($1, $1)", channels)
		}
		for i, channel := range channels {
			expectMessages(t, subscriptions[i], channel, channel)
		}
		expectMessages(t, pattern, "orders", "orders/é", "orders")
		testdb.Equal(t, testdb.Must(nextMessage(t, pattern))(t).Channel, "orders/é")
		for _, bad := range []string{"", "justpg:feed", "a\x00"} {
			if _, err := db.Events.Subscribe(t.Context(), bad); !errors.Is(err, driver.ErrInvalid) {
				t.Errorf("%q: %v", bad, err)
			}
		}
	})
}

func TestMessageStraightAfterSubscribeArrives(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	inParallel(t, 8, func(i int) error {
		for round := range 25 {
			channel := fmt.Sprint("c", i)
			s, err := db.Events.Subscribe(t.Context(), channel)
			if err != nil {
				return err
			}
			send := []string{"select justpg.publish($1, $2::text)", "select pg_notify($1, $2)"}[round%2]
			if _, err := db.Pool().Exec(t.Context(), send, channel, fmt.Sprint(round)); err != nil {
				return err
			}
			if got, err := nextMessage(t, s); string(got.Payload) != fmt.Sprint(round) {
				return fmt.Errorf("round %d got %q: %w", round, got.Payload, err)
			}
			s.Close()
		}
		return nil
	})
}

func TestSubscriberIsToldOfALostConnection(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	proxy := testdb.NewProxy(t, url)
	db := testdb.Open(t, url, driver.WithListenerURL(proxy.URL))
	s := subscribe(t, db, "c")
	for _, breakConnection := range []func(){proxy.Drop, proxy.Stall} {
		breakConnection()
		if _, err := nextMessage(t, s); !errors.Is(err, driver.ErrGap) {
			t.Fatal(err)
		}
		testdb.Check(t, db.Events.Publish(t.Context(), "c", []byte("after")))
		expectMessages(t, s, "after")
	}
	db.Close()
	if _, err := nextMessage(t, s); !errors.Is(err, driver.ErrClosed) {
		t.Fatal(err)
	}
}

func TestSlowSubscriberLearnsWhatItMissed(t *testing.T) {
	t.Parallel()
	db := testdb.New(t, driver.WithSubscriptionBuffer(10_000))
	slow, quick := subscribe(t, db, "c"), subscribe(t, db, "c")
	payload := strings.Repeat("x", 1000)
	for range 100 {
		testdb.Check(t, db.Events.Publish(t.Context(), "c", []byte(payload)))
		expectMessages(t, quick, payload)
	}
	subscribe(t, db, "other") // Returns once the listener has handed out the last message.
	for range 10 {
		expectMessages(t, slow, payload)
	}
	_, err := nextMessage(t, slow)
	gap, _ := errors.AsType[*driver.GapError](err)
	testdb.Equal(t, gap, &driver.GapError{Dropped: 90})
	testdb.Check(t, db.Events.Publish(t.Context(), "c", []byte("next")))
	expectMessages(t, slow, "next")
}

func TestSubscribeBehindAPooler(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	pooled := testdb.PgBouncer(t, url, "transaction")
	if _, err := testdb.Open(t, pooled).Events.Subscribe(t.Context(), "c"); !errors.Is(err, driver.ErrNoListen) {
		t.Fatal(err)
	}
	for _, db := range []*driver.DB{testdb.Open(t, pooled, driver.WithListenerURL(url)), testdb.Open(t, testdb.PgBouncer(t, url, "session"))} {
		s := subscribe(t, db, "c")
		testdb.Check(t, db.Events.Publish(t.Context(), "c", []byte("heard")))
		expectMessages(t, s, "heard")
	}
}

// Sizes lie around those at which messages are framed in another way, or cut into pieces.
func TestMessagesOfRandomSizesArriveWhole(t *testing.T) {
	withAndWithoutRelay(t, func(t *testing.T, _ string, db *driver.DB) {
		channel := strings.Repeat("é", 1000)
		subscriptions := map[string]*driver.Subscription{"c": subscribe(t, db, "c"), channel: subscribe(t, db, channel)}
		random := rand.New(rand.NewPCG(5, 6))
		for range 150 {
			name, limit := []string{"c", channel}[random.IntN(2)], []int{10, 400, 3000, 9000}[random.IntN(4)]
			payloads := make([]string, 1+random.IntN(16))
			for i := range payloads {
				payloads[i] = strings.Repeat([]string{"x", "é", "€", "😀"}[random.IntN(4)], random.IntN(limit))
			}
			testdb.Exec(t, db.Pool(), "select justpg.publish_many(array_fill($1::text, array[cardinality($2::text[])]), $2)", name, payloads)
			expectMessages(t, subscriptions[name], payloads...)
		}
	})
}
