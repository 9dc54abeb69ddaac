//go:build citus

package redis

import "testing"

func TestCitusSameAsRedis(t *testing.T) { TestSameAsRedis(t) }
