package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
)

// report is what -json prints.
type report struct {
	Servers string   `json:"servers"`
	Rows    []result `json:"rows"`
}

var pageTable = regexp.MustCompile(`(?s)(<!-- table -->\n).*(<!-- /table -->)`)

// writePage replaces the table between the page's marks, and draws the chart beside the page.
func writePage(path string, runs io.Reader) error {
	var servers string
	var results []result
	for decoder := json.NewDecoder(runs); decoder.More(); {
		var run report
		if err := decoder.Decode(&run); err != nil {
			return err
		}
		servers, results = run.Servers, append(results, run.Rows...)
	}
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var table strings.Builder
	fmt.Fprintf(&table, "<!-- table -->\n%s.\n\n| Row | Measured | Ratio (range over rounds) | Target |\n|---|---|---|---|\n", servers)
	for _, r := range results {
		var sides, ratios, targets []string
		for _, s := range r.Sides {
			sides = append(sides, fmt.Sprintf("%s %s%s", s.Name, figure(s.Median), strings.Replace(" "+r.Unit, " /", "/", 1)))
		}
		for _, q := range r.Ratios {
			ratios = append(ratios, fmt.Sprintf("%s ÷ %s: **%.2f** (%.2f–%.2f)", q.Of, q.Peer, q.Median, q.Min, q.Max))
			targets = append(targets, fmt.Sprintf("%s %g: %s", r.bound(), q.Target, q.verdict()))
		}
		fmt.Fprintf(&table, "| `%s`<br>%s | %s | %s | %s |\n", r.Name, r.About,
			strings.Join(sides, "<br>"), strings.Join(ratios, "<br>"), strings.Join(targets, "<br>"))
	}
	return errors.Join(
		os.WriteFile(path, pageTable.ReplaceAllLiteral(page, []byte(table.String()+"<!-- /table -->")), 0o644),
		os.WriteFile(strings.TrimSuffix(path, ".md")+".svg", []byte(chart(results)), 0o644))
}

// chart draws how many times faster than its peer justpg is, on a log scale, with a tick at each target.
func chart(results []result) string {
	const axis, perDoubling, step = 640, 50, 20
	x := func(times float64) float64 { return axis + perDoubling*math.Log2(min(max(times, 0.2), 32)) }
	var bars strings.Builder
	y := 30
	for _, r := range results {
		for _, q := range r.Ratios {
			times, goal, colour := q.Median, q.Target, "#2a7f62"
			if r.Unit != perSecond {
				times, goal = 1/times, 1/goal
			}
			if !q.Met {
				colour = "#c8553d"
			}
			ends := []float64{axis, x(times)}
			fmt.Fprintf(&bars, `<text x="8" y="%d">%s</text><rect x="%.0f" y="%d" width="%.0f" height="12" fill="%s"/>`,
				y+10, html.EscapeString(fmt.Sprintf("%s: %s vs %s", r.Name, q.Of, q.Peer)), slices.Min(ends), y, math.Abs(ends[1]-axis), colour)
			fmt.Fprintf(&bars, `<path d="M%.0f %dv16" stroke="#222"/><text x="955" y="%d" text-anchor="end">%.2f×</text>`+"\n", x(goal), y-2, y+10, times)
			y += step
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 964 %d" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/><path d="M%[2]d 24V%[1]d" stroke="#bbb"/>
<text x="8" y="16" font-weight="bold">Times as fast as the peer (log scale). Ticks are targets; red bars miss them.</text>
<text x="%[2]d" y="16" text-anchor="middle">1×</text>
%[3]s</svg>
`, y+4, axis, &bars)
}
