package driver_test

import (
	"testing"

	"github.com/justpg/justpg/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }
