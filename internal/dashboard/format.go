package dashboard

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/justpg/justpg/internal/human"
)

// shownBytes is as much of a payload or value as a page holds.
const shownBytes = 64 << 10

var templateFuncs = template.FuncMap{
	"number":  func(n any) string { return human.Number(number(n)) },
	"bytes":   func(n any) string { return human.Bytes(number(n)) },
	"seconds": func(n any) string { return human.Seconds(number(n)) },
	"words":   func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	"ago":     ago,
	"pretty":  pretty,
	"button": func(action string, target any, label, confirm string) record {
		return record{"action": action, "target": url.QueryEscape(fmt.Sprint(target)), "label": label, "confirm": confirm}
	},
}

func number(n any) float64 {
	switch n := n.(type) {
	case float64:
		return n
	case int64:
		return float64(n)
	case int32:
		return float64(n)
	case int:
		return float64(n)
	}
	return 0
}

func ago(t time.Time) string {
	// A time.Duration ends at 292 years.
	switch elapsed := math.Round(float64(time.Now().UnixMilli()-t.UnixMilli()) / 1000); {
	case elapsed < 0:
		return "in " + human.Seconds(-elapsed)
	case elapsed == 0:
		return "now"
	default:
		return human.Seconds(elapsed) + " ago"
	}
}

// pretty shows the first shownBytes of a value: JSON indented, other text as it is, and the rest as a hex dump.
// Indenting keeps every digit of a number, which decoding would not.
func pretty(value []byte) string {
	more := ""
	if len(value) > shownBytes {
		end := shownBytes
		for end > shownBytes-utf8.UTFMax && !utf8.RuneStart(value[end]) {
			end--
		}
		value, more = value[:end], "\n… (the rest is not shown)"
	}
	if !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return hex.Dump(value) + more
	}
	// Indenting grows with the square of the depth.
	var indented bytes.Buffer
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= 1000 && json.Indent(&indented, value, "", "  ") == nil {
		value = indented.Bytes()
	}
	return string(value) + more
}
