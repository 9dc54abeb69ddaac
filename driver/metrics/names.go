package metrics

import (
	"strings"
	"sync"
)

const (
	mostNames  = 200
	otherNames = "(other)"
)

// boundedNames lets the first mostNames names that it meets be labels, and gives all later ones the
// same label. A program with a queue for each tenant then cannot flood Prometheus with series.
type boundedNames struct {
	mu   sync.Mutex
	seen map[string]bool
}

func (b *boundedNames) label(name string) string {
	name = strings.ToValidUTF8(name, "\uFFFD")
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.seen[name] {
		if len(b.seen) == mostNames {
			return otherNames
		}
		if b.seen == nil {
			b.seen = map[string]bool{}
		}
		b.seen[name] = true
	}
	return name
}
