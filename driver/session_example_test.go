package driver_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleSessionsOf() {
	ctx, db := context.Background(), testdb.Example()
	defer db.Close()

	type Visitor struct {
		Theme  string `json:"theme"`
		Credit int    `json:"credit"`
	}
	visitors := driver.SessionsOf(db.Sessions, func(v Visitor) error {
		if v.Credit < 0 {
			return errors.New("credit is negative")
		}
		return nil
	})

	token, err := visitors.Create(ctx, Visitor{Credit: 5}, driver.SessionOptions{UserID: "42"})
	if err != nil {
		panic(err)
	}
	fmt.Println(visitors.Update(ctx, token, func(v *Visitor) { v.Theme = "dark" }))
	fmt.Println(visitors.Update(ctx, token, func(v *Visitor) { v.Credit -= 10 }))
	// Output:
	// {dark 5} true <nil>
	// { 0} false justpg: invalid session data: credit is negative
}
