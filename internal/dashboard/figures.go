package dashboard

import (
	"slices"

	"github.com/justpg/justpg/driver"
)

type figures []driver.Stat

// Of returns a metric of the thing with that kind and name.
func (f figures) Of(kind, name, metric string) float64 {
	for _, s := range f {
		if s.Kind == kind && s.Name == name && s.Metric == metric {
			return s.Value
		}
	}
	return 0
}

// Sum adds a metric up over all things of a kind.
func (f figures) Sum(kind, metric string) (sum float64) {
	for _, s := range f {
		if s.Kind == kind && s.Metric == metric {
			sum += s.Value
		}
	}
	return sum
}

// Max returns the greatest value of a metric among things of a kind.
func (f figures) Max(kind, metric string) (greatest float64) {
	for _, s := range f {
		if s.Kind == kind && s.Metric == metric {
			greatest = max(greatest, s.Value)
		}
	}
	return greatest
}

// table gives a record for each thing of a kind, with its name and its metrics, greatest by first.
func (f figures) table(kind, by string) (records []record) {
	named := map[string]record{}
	for _, s := range f {
		if s.Kind != kind {
			continue
		}
		if named[s.Name] == nil {
			named[s.Name] = record{"name": s.Name}
			records = append(records, named[s.Name])
		}
		named[s.Name][s.Metric] = s.Value
	}
	slices.SortStableFunc(records, func(a, b record) int { return int(number(b[by]) - number(a[by])) })
	return records
}
