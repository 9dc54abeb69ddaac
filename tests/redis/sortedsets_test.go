package redis

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func TestSortedSetsFromGo(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), testdb.New(t)
	z := db.SortedSets
	type members = []driver.ScoredMember
	a, b, c := driver.ScoredMember{Member: "a", Score: 1}, driver.ScoredMember{Member: "b", Score: 2}, driver.ScoredMember{Member: "c", Score: math.Inf(1)}
	testdb.Equal(t, testdb.Must(z.AddMany(ctx, "z", c, a, b))(t), 3)
	testdb.Equal(t, testdb.Must(z.Add(ctx, "z", "a", 1))(t), false)
	testdb.Equal(t, testdb.Must(z.Range(ctx, "z", 1, -1, driver.LowestFirst))(t), members{b, c})
	testdb.Equal(t, testdb.Must(z.RangeByScore(ctx, "z", 1, 2, 5, 1, driver.HighestFirst))(t), members{a})
	testdb.Equal(t, testdb.Must(z.RangeByScore(ctx, "z", 1, 2, 0, 0, driver.LowestFirst))(t), members{a, b})
	testdb.Equal(t, len(testdb.Must(z.Top(ctx, "z", 0))(t)), 0)
	testdb.Equal(t, testdb.Must(z.Count(ctx, "z", 2, 3))(t), 1)
	testdb.Equal(t, testdb.Must(z.InDB(driver.CacheDB).Len(ctx, "z"))(t), 0)
	dial(t, serve(t, db)).expect("zrange z 0 -1 withscores", `*["a" "1" "b" "2" "c" "inf"]`)

	tx := testdb.Must(db.Pool().Begin(ctx))(t)
	testdb.Equal(t, testdb.Must(db.WithTx(tx).SortedSets.Pop(ctx, "z", 2, driver.HighestFirst))(t), members{c, b})
	testdb.Check(t, tx.Rollback(ctx))
	testdb.Equal(t, testdb.Must(z.Remove(ctx, "z", "c"))(t), true)
	testdb.Equal(t, testdb.Must(z.RemoveByScore(ctx, "z", 2, 9))(t), 1)
	testdb.Equal(t, testdb.Must(z.Expire(ctx, "z", time.Hour))(t), true)
	at, found, err := z.ExpiresAt(ctx, "z")
	testdb.Equal(t, []any{time.Until(at).Round(time.Hour), found, err}, []any{time.Hour, true, nil})
	testdb.Equal(t, testdb.Must(z.Delete(ctx, "z"))(t), true)
	_, found, err = z.Score(ctx, "z", "a")
	testdb.Equal(t, []any{found, err}, []any{false, nil})

	// Merged calls each get their own answer, and a bad one fails alone.
	var callers errgroup.Group
	for i := range 60 {
		callers.Go(func() error {
			key, member := strconv.Itoa(i%3), strconv.Itoa(i)
			if i%20 == 0 {
				if _, err := z.Add(ctx, key, member, math.NaN()); !errors.Is(err, driver.ErrInvalid) {
					t.Errorf("NaN gave %v", err)
				}
			}
			total, incrErr := z.Incr(ctx, key, member, float64(i))
			score, _, scoreErr := z.Score(ctx, key, member)
			if total != float64(i) || score != total {
				t.Errorf("caller %d got %v and %v", i, total, score)
			}
			own, want := "own "+member, members{{Member: `"a", b`, Score: math.Inf(-1)}, {Member: member, Score: 0.1}}[:i%3]
			added, addErr := z.AddMany(ctx, own, want...)
			listed, rangeErr := z.Range(ctx, own, 0, -1, driver.LowestFirst)
			popped, popErr := z.Pop(ctx, own, 5, driver.LowestFirst)
			if added != len(want) || !slices.Equal(listed, want) || !slices.Equal(popped, want) {
				t.Errorf("caller %d added %d, listed %v and popped %v", i, added, listed, popped)
			}
			return errors.Join(incrErr, scoreErr, addErr, rangeErr, popErr)
		})
	}
	testdb.Check(t, callers.Wait())
	testdb.Equal(t, testdb.Must(z.Len(ctx, "1"))(t), 20)
}
