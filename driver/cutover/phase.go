package cutover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/justpg/justpg/driver"
)

// A Phase says which side is read and which are written. Programs in neighbouring phases can run together.
type Phase int32

const (
	// ReadRedis writes both sides and reads the old one.
	ReadRedis Phase = iota
	// ReadPostgres writes both sides and reads justpg, falling back to the old one on a miss or an error.
	ReadPostgres
	// PostgresOnly reads and writes justpg. It deletes each key that it writes from the old cache,
	// so that going back finds no stale value.
	PostgresOnly
	// Removed never calls the old cache.
	Removed
)

var phaseNames = []string{"read-redis", "read-postgres", "postgres-only", "removed"}

func (p Phase) String() string {
	if p < ReadRedis || p > Removed {
		return fmt.Sprintf("phase %d", int32(p))
	}
	return phaseNames[p]
}

// MarshalText gives the phase's name.
func (p Phase) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a name such as "read-postgres", from a flag or a configuration file.
func (p *Phase) UnmarshalText(text []byte) error {
	i := slices.Index(phaseNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("%w: the phase is %q, but must be one of %s", driver.ErrInvalid, text, strings.Join(phaseNames, ", "))
	}
	*p = Phase(i)
	return nil
}
