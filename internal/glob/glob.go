// Package glob compiles Redis-style patterns.
package glob

import (
	"fmt"
	"regexp"
	"strings"
)

// Compile returns an expression that matches whole names, in linear time: * is any text, ? one
// character, [a-z] and [^a-z] a class, and \ escapes. As in Redis, every pattern is valid.
func Compile(pattern string) *regexp.Regexp {
	var expr strings.Builder
	for rest := []rune(pattern); len(rest) > 0; {
		var part string
		switch rest[0] {
		case '*':
			part, rest = ".*", rest[1:]
		case '?':
			part, rest = ".", rest[1:]
		case '[':
			part, rest = class(rest[1:])
		default:
			var char rune
			char, rest = literal(rest)
			part = regexp.QuoteMeta(string(char))
		}
		expr.WriteString(part)
	}
	return regexp.MustCompile(`(?s)\A` + expr.String() + `\z`)
}

func literal(pattern []rune) (char rune, rest []rune) {
	if pattern[0] == '\\' && len(pattern) > 1 {
		return pattern[1], pattern[2:]
	}
	return pattern[0], pattern[1:]
}

// class reads up to the closing bracket, or to the end if there is none.
func class(pattern []rune) (expr string, rest []rune) {
	negation := ""
	if rest = pattern; len(rest) > 0 && rest[0] == '^' {
		negation, rest = "^", rest[1:]
	}
	var ranges strings.Builder
	for len(rest) > 0 && rest[0] != ']' {
		var low rune
		low, rest = literal(rest)
		high := low
		if len(rest) > 1 && rest[0] == '-' {
			high, rest = rest[1], rest[2:]
		}
		fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, min(low, high), max(low, high))
	}
	rest = rest[min(1, len(rest)):]
	switch {
	case ranges.Len() > 0:
		return "[" + negation + ranges.String() + "]", rest
	case negation != "":
		return ".", rest
	default:
		return `[^\x00-\x{10ffff}]`, rest
	}
}
