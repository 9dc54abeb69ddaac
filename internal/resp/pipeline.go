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
	sets, areSets := plainSets(requests)
	switch first := requests[0]; {
	case all(requests, isPlainGet):
		err = s.runGets(requests)
	case areSets:
		err = s.runSets(requests, sets)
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
