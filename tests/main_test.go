// Package tests runs justpg on a real PostgreSQL.
package tests

import (
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }
