package glob

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCompile(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"a*", "a/b\nc", "ba"},
		{"h?llo", "héllo", "hllo"},
		{"[a-c]x", "bx", "dx"},
		{"[c-a]x", "bx", "dx"},
		{"[^a]", "b", "a"},
		{`\*.`, "*.", "*a"},
		{`[\]]`, "]", `\`},
		{"[ab", "a", "[ab"},
		{`a\`, `a\`, "a"},
		{strings.Repeat("a*", 500) + "b", strings.Repeat("a", 500) + "b", strings.Repeat("a", 2000)},
	} {
		if expr := Compile(c.pattern); !expr.MatchString(c.matches) || expr.MatchString(c.misses) {
			t.Errorf("%.20q must match %.20q and not %.20q", c.pattern, c.matches, c.misses)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("a*[^b-d]?", "axez")
	f.Add("[]", "")
	f.Add(`\[`, "[")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := Compile(pattern).MatchString(name)
		// path.Match differs on slashes, bad UTF-8 and backward ranges, and refuses some patterns.
		agree := utf8.ValidString(pattern+" "+name) && len(name) == utf8.RuneCountInString(name) && !strings.ContainsAny(pattern+name, "/-")
		if want, err := path.Match(pattern, name); err == nil && agree && got != want {
			t.Fatalf("%q on %q: got %t", pattern, name, got)
		}
	})
}
