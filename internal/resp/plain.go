package resp

import "slices"

// Plain gets and sets, which are most of what clients send, have statements of their own.

const (
	// maxPlainArgs keeps a pipeline of them within the limit on arrays.
	maxPlainArgs = 100_000 / maxPipeline
	// maxPlainTTL, a century in milliseconds, is far from where Redis's rules for overflow begin.
	maxPlainTTL = 100 * 365 * 24 * 3600 * 1000
)

func isTooLong(key []byte) bool { return len(key) > maxKeyBytes }

func isPlainGet(r request) bool {
	return (r.name == "get" || r.name == "mget") && len(r.args) <= maxPlainArgs && !slices.ContainsFunc(r.args, isTooLong)
}

func (s *session) runGets(requests []request) error {
	keys := make([][]byte, 0, len(requests))
	for _, r := range requests {
		keys = append(keys, r.args...)
	}
	rows, err := s.db.Redis.Get(s.context(), requests[0].db, keys)
	if err != nil {
		return err
	}
	for _, r := range requests {
		if r.name == "mget" {
			s.out = appendHeader(s.out, '*', len(r.args))
		}
		for _, row := range rows[:len(r.args)] {
			switch {
			case row != nil && row[0] == 's':
				s.out = appendBulk(s.out, row[1:])
			case row == nil || r.name == "mget":
				s.out = append(s.out, s.protocol.null()...)
			default:
				s.out = append(s.out, wrongType...)
			}
		}
		rows = rows[len(r.args):]
	}
	return nil
}

// sets is what a run of plain sets stores. A time to live is in milliseconds, or 0 for none.
type sets struct {
	keys, values [][]byte
	ttls         []int64
}

// plainSets recognises sets that cannot fail, and have no option but a time to live.
func plainSets(requests []request) (all sets, ok bool) {
	for _, r := range requests {
		switch args := r.args; {
		case r.name == "set" && len(args) == 2, r.name == "mset" && len(args)%2 == 0 && len(args) <= maxPlainArgs:
			for pair := range slices.Chunk(args, 2) {
				all.add(pair[0], pair[1], 0)
			}
			ok = true
		case r.name == "set" && len(args) == 4 && word(args[2]) == "ex":
			ok = all.addExpiring(args[0], args[1], args[3], 1000)
		case r.name == "set" && len(args) == 4 && word(args[2]) == "px":
			ok = all.addExpiring(args[0], args[1], args[3], 1)
		case r.name == "setex":
			ok = all.addExpiring(args[0], args[2], args[1], 1000)
		default:
			ok = false
		}
		if !ok {
			return sets{}, false
		}
	}
	return all, !slices.ContainsFunc(all.keys, isTooLong)
}

func (all *sets) add(key, value []byte, ttl int64) {
	all.keys, all.values, all.ttls = append(all.keys, key), append(all.values, value), append(all.ttls, ttl)
}

func (all *sets) addExpiring(key, value, amount []byte, unit int64) bool {
	n, ok := parseInteger(amount)
	all.add(key, value, n*unit)
	return ok && n > 0 && n <= maxPlainTTL/unit
}

func (s *session) runSets(requests []request, all sets) error {
	if err := s.db.Redis.Set(s.context(), requests[0].db, all.keys, all.values, all.ttls); err != nil {
		return err
	}
	for range requests {
		s.out = append(s.out, okReply...)
	}
	return nil
}
