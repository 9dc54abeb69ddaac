package resp

import (
	"bytes"
	"slices"

	"github.com/justpg/justpg/driver"
)

const (
	// maxPipeline is how many of one client's commands share a statement.
	maxPipeline = 100
	maxKeyBytes = 2048
	// maxPlainTTL, a century in milliseconds, is far from where Redis's rules for overflow begin.
	maxPlainTTL = 100 * 365 * 24 * 3600 * 1000
)

// A request is a command as a client gave it.
type request struct {
	*command
	args [][]byte
	db   int16
}

// runPipeline sends the commands that wait to the database as one call, and appends their replies.
func (s *session) runPipeline() {
	requests := s.pipeline
	if len(requests) == 0 {
		return
	}
	var err error
	switch first := requests[0]; {
	case all(requests, isPlainGet):
		err = s.runGets(requests)
	case all(requests, isPlainSet):
		err = s.runSets(requests)
	case len(requests) == 1 && first.name == "publish":
		if err = s.db.Events.Publish(s.context(), string(first.args[0]), first.args[1]); err == nil {
			s.out = append(s.out, s.finish(first, okReply)...)
		}
	default:
		var replies [][]byte
		replies, err = s.call(requests...)
		for i, reply := range replies {
			s.out = append(s.out, s.finish(requests[i], reply)...)
		}
	}
	if err != nil {
		s.out = append(s.out, bytes.Repeat(databaseError(err), len(requests))...)
	}
	clear(requests)
	s.pipeline = requests[:0]
}

func all(requests []request, holds func(request) bool) bool {
	return !slices.ContainsFunc(requests, func(r request) bool { return !holds(r) })
}

// call runs requests in order, and returns the database's replies.
func (s *session) call(requests ...request) ([][]byte, error) {
	commands := make([]driver.RedisCommand, len(requests))
	var held []driver.RedisKey
	writing := false
	for i, r := range requests {
		commands[i] = s.translate(r)
		if r.is(writes) {
			writing, held = true, r.appendKeys(held)
		}
	}
	if writing {
		return s.db.Redis.Write(s.context(), commands, held)
	}
	return s.db.Redis.Read(s.context(), commands)
}

func (s *session) translate(r request) driver.RedisCommand {
	if r.name == "flushall" && s.CacheDB != nil {
		r.db = driver.CacheDB
	}
	return driver.RedisCommand{Name: r.name, Args: r.args, DB: r.db, Protocol: int16(s.protocol)}
}

// finish adds to a reply what only the server knows.
func (s *session) finish(r request, reply []byte) []byte {
	if r.name == "publish" && !isError(reply) {
		return integer(s.audiences.receivers(r.args[0]))
	}
	return reply
}

func isPlainGet(r request) bool { return r.name == "get" && len(r.args[0]) <= maxKeyBytes }

func (s *session) runGets(requests []request) error {
	keys := make([][]byte, len(requests))
	for i, r := range requests {
		keys[i] = r.args[0]
	}
	rows, err := s.db.Redis.Get(s.context(), requests[0].db, keys)
	for _, row := range rows {
		switch {
		case row == nil:
			s.out = append(s.out, s.protocol.null()...)
		case row[0] == 's':
			s.out = appendBulk(s.out, row[1:])
		default:
			s.out = append(s.out, wrongType...)
		}
	}
	return err
}

func isPlainSet(r request) bool {
	_, _, ok := plainSet(r)
	return ok
}

// plainSet recognises a SET that cannot fail and has no option but a time to live, in milliseconds.
func plainSet(r request) (value []byte, ttl int64, ok bool) {
	var amount []byte
	unit := int64(1000)
	switch args := r.args; {
	case len(args) < 2 || len(args[0]) > maxKeyBytes:
		return nil, 0, false
	case r.name == "set" && len(args) == 2:
		return args[1], 0, true
	case r.name == "set" && len(args) == 4 && word(args[2]) == "ex":
		value, amount = args[1], args[3]
	case r.name == "set" && len(args) == 4 && word(args[2]) == "px":
		value, amount, unit = args[1], args[3], 1
	case r.name == "setex":
		value, amount = args[2], args[1]
	}
	n, ok := parseInteger(amount)
	return value, n * unit, ok && n > 0 && n <= maxPlainTTL/unit
}

func (s *session) runSets(requests []request) error {
	keys, values, ttls := make([][]byte, len(requests)), make([][]byte, len(requests)), make([]int64, len(requests))
	for i, r := range requests {
		keys[i] = r.args[0]
		values[i], ttls[i], _ = plainSet(r)
	}
	if err := s.db.Redis.Set(s.context(), requests[0].db, keys, values, ttls); err != nil {
		return err
	}
	for range requests {
		s.out = append(s.out, okReply...)
	}
	return nil
}
