package driver_test

import (
	"context"
	"fmt"
	"log"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleSortedSets() {
	ctx := context.Background()
	db := testdb.Example()
	defer db.Close()

	for player, points := range map[string]float64{"red": 30, "green": 50, "blue": 10} {
		if _, err := db.SortedSets.Incr(ctx, "leaderboard", player, points); err != nil {
			log.Panic(err)
		}
	}

	top, err := db.SortedSets.Top(ctx, "leaderboard", 2)
	if err != nil {
		log.Panic(err)
	}
	rank, _, err := db.SortedSets.Rank(ctx, "leaderboard", "blue", driver.HighestFirst)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(top, rank)
	// Output: [{green 50} {red 30}] 2
}
