// Package human writes figures for people, the same way in the command and in the dashboard.
package human

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Number groups thousands, and keeps decimals only where they matter.
func Number(n float64) string {
	switch {
	case n < 1:
		return humanize.Ftoa(math.Round(n*100) / 100)
	case n < 100:
		return humanize.Ftoa(math.Round(n*10) / 10)
	}
	return humanize.Comma(int64(math.Round(n)))
}

// Bytes writes a size in binary units.
func Bytes(n float64) string { return humanize.IBytes(uint64(n)) }

// Seconds writes a length of time in one unit.
func Seconds(s float64) string {
	switch {
	case s < 10:
		return humanize.Ftoa(math.Round(s*10)/10) + " s"
	case s < 120:
		return fmt.Sprintf("%.0f s", s)
	case s < 7200:
		return fmt.Sprintf("%.0f min", s/60)
	case s < 172800:
		return fmt.Sprintf("%.0f h", s/3600)
	}
	return fmt.Sprintf("%.0f days", s/86400)
}

// Metric writes a value of justpg.stats in the unit that its name ends in.
func Metric(name string, value float64) string {
	switch {
	case strings.HasSuffix(name, "bytes"):
		return Bytes(value)
	case strings.HasSuffix(name, "_seconds"):
		return Seconds(value)
	case strings.HasSuffix(name, "_ratio"):
		return Number(100*value) + "%"
	}
	return Number(value)
}
