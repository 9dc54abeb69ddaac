package dashboard

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/justpg/justpg/internal/human"
)

// PostgreSQL's counters move in steps, so a rate is taken over at least this long.
const rateWindow = 5 * time.Second

var series = []struct {
	title, unit string
	counter     bool
	value       func(figures) float64
}{
	{"Jobs completed", "/s", false, func(f figures) float64 { return f.Sum("queue", "completed_per_second") }},
	{"Jobs ready", "", false, func(f figures) float64 { return f.Sum("queue", "ready") }},
	{"Cache rows written", "/s", true, func(f figures) float64 { return f.Of("table", "_cache", "writes_total") }},
	{"Transactions", "/s", true, func(f figures) float64 { return f.Of("database", "", "commits_total") }},
}

// A sample has a value for each of series.
type sample struct {
	at     time.Time
	values []float64
}

func sampleOf(at time.Time, f figures) sample {
	s := sample{at: at}
	for _, one := range series {
		s.values = append(s.values, one.value(f))
	}
	return s
}

// A chart is drawn in a box of 100 by 100, with time running to the right.
type chart struct {
	Title, Unit, Now, Top, Span string
	// Line is empty until there are two points.
	Line, Area string
}

type point struct {
	at    time.Time
	value float64
}

func charts(history []sample) (all []chart) {
	for i, one := range series {
		var points []point
		for j, s := range history {
			if !one.counter {
				points = append(points, point{s.at, s.values[i]})
			} else if j > 0 {
				points = append(points, point{s.at, rate(history[:j+1], i)})
			}
		}
		all = append(all, draw(chart{Title: one.title, Unit: one.unit, Now: "–"}, points))
	}
	return all
}

// rate is how fast a counter rose up to the last of samples. A counter that was reset gives 0.
func rate(samples []sample, index int) float64 {
	last, first := samples[len(samples)-1], len(samples)-2
	for first > 0 && last.at.Sub(samples[first].at) < rateWindow {
		first--
	}
	return max(last.values[index]-samples[first].values[index], 0) / last.at.Sub(samples[first].at).Seconds()
}

func draw(c chart, points []point) chart {
	if len(points) == 0 {
		return c
	}
	last := points[len(points)-1]
	if c.Now = human.Number(last.value); len(points) == 1 {
		return c
	}
	peak := 1.0
	for _, p := range points {
		peak = max(peak, p.value)
	}
	step := math.Pow(10, math.Floor(math.Log10(peak))) / 2
	top, span := math.Ceil(1.1*peak/step)*step, last.at.Sub(points[0].at).Seconds()
	var line strings.Builder
	for _, p := range points {
		fmt.Fprintf(&line, "%.2f,%.2f ", 100-100*last.at.Sub(p.at).Seconds()/span, 100-100*p.value/top)
	}
	c.Top, c.Span = human.Number(top), human.Seconds(span)
	c.Line, c.Area = line.String(), "0,100 "+line.String()+"100,100"
	return c
}
