package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/human"
)

type statsCommand struct {
	jsonFlag
}

func (c statsCommand) Run(ctx context.Context, db *driver.DB) error {
	stats, err := db.Stats(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(stats)
	}
	for len(stats) > 0 {
		kind := stats[0].Kind
		if err := printTable(tabulate(kind, stats)); err != nil {
			return err
		}
		if stats = slices.DeleteFunc(stats, func(s driver.Stat) bool { return s.Kind == kind }); len(stats) > 0 {
			fmt.Println()
		}
	}
	return nil
}

var heading = strings.NewReplacer("_per_second", "/s", "_seconds", "", "_ratio", "", "bytes", "size", "_total", "", "_", " ")

// tabulate gives one kind a column for each metric and a row for each name. A kind without names gets a list.
func tabulate(kind string, stats []driver.Stat) [][]string {
	rows := [][]string{{strings.ToUpper(kind)}}
	for _, s := range stats {
		label, value := heading.Replace(s.Metric), human.Metric(s.Metric, s.Value)
		switch {
		case s.Kind != kind:
		case s.Name == "":
			rows = append(rows, []string{label, value})
		default:
			if len(rows) == 1 || rows[len(rows)-1][0] != s.Name {
				rows = append(rows, []string{s.Name})
			}
			if len(rows) == 2 {
				rows[0] = append(rows[0], strings.ToUpper(label))
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], value)
		}
	}
	return rows
}
