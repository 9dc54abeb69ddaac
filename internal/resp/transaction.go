package resp

import (
	"slices"
	"strconv"

	"github.com/justpg/justpg/driver"
)

// A transaction is what WATCH and MULTI have gathered for EXEC.
type transaction struct {
	open bool
	// refused is set once a command could not be queued.
	refused  bool
	requests []request
	watched  []watchedKey
	// unsure is set if a WATCH failed, so that EXEC cannot know that its keys are unchanged.
	unsure bool
	bytes  int
}

type watchedKey struct {
	driver.RedisKey
	version []byte
}

// fits counts args against what one transaction may hold.
func (t *transaction) fits(args [][]byte) bool {
	t.bytes += 128
	for _, arg := range args {
		t.bytes += 32 + len(arg)
	}
	return t.bytes <= usualLimits.commandBytes
}

var transactionTooLarge = errorReply("ERR the transaction is over its limit of %d bytes", usualLimits.commandBytes)

func (t *transaction) queue(r request) []byte {
	if !t.fits(r.args) {
		t.refused, t.requests = true, nil
		return transactionTooLarge
	}
	t.requests = append(t.requests, r)
	return queuedReply
}

func (s *session) multi([][]byte) []byte {
	if s.transaction.open {
		return errorReply("ERR MULTI calls can not be nested")
	}
	s.transaction.open = true
	return okReply
}

func (s *session) discard([][]byte) []byte {
	if !s.transaction.open {
		return errorReply("ERR DISCARD without MULTI")
	}
	s.transaction = transaction{}
	return okReply
}

func (s *session) watch(keys [][]byte) []byte {
	t := &s.transaction
	if t.open {
		return errorReply("ERR WATCH inside MULTI is not allowed")
	}
	if !t.fits(keys) {
		t.unsure = true
		return transactionTooLarge
	}
	db := s.Database(s.number)
	reads := make([]driver.RedisCommand, len(keys))
	for i := range keys {
		reads[i] = driver.RedisCommand{Name: "watch", Args: keys[i : i+1], DB: db}
	}
	versions, err := s.db.Redis.Read(s.context(), reads)
	if err != nil {
		versions = [][]byte{databaseError(err)}
	}
	for i, version := range versions {
		if isError(version) {
			t.unsure = true
			return version
		}
		t.watched = append(t.watched, watchedKey{driver.RedisKey{DB: db, Key: keys[i]}, version})
	}
	return okReply
}

func (s *session) unwatch([][]byte) []byte {
	s.transaction = transaction{}
	return okReply
}

// exec holds every key that the transaction watches, reads or writes, and runs it as one call.
func (s *session) exec([][]byte) []byte {
	t := s.transaction
	if !t.open {
		return errorReply("ERR EXEC without MULTI")
	}
	s.transaction = transaction{}
	if t.refused {
		return errorReply("EXECABORT Transaction discarded because of previous errors.")
	}
	if t.unsure {
		return s.protocol.nullArray()
	}

	// Commands about the connection run now, since a SELECT decides where later ones go.
	name, number := s.name, s.number
	replies := make([][]byte, len(t.requests))
	script := make([]driver.RedisCommand, 1, len(t.requests)+1)
	var held []driver.RedisKey
	for i, r := range t.requests {
		if r.db = s.Database(s.number); r.local != nil {
			replies[i] = r.local(s, r.args)
		} else if r.is(blocking) {
			_, replies[i] = parseTimeout(r.args[len(r.args)-1])
		}
		if replies[i] == nil {
			script, held = append(script, s.translate(r)), r.appendKeys(held)
		}
	}
	guard := [][]byte{[]byte(strconv.Itoa(len(script) - 1))}
	for _, key := range t.watched {
		guard, held = append(guard, []byte(strconv.Itoa(int(key.DB))), key.Key, key.version), append(held, key.RedisKey)
	}
	script[0] = driver.RedisCommand{Name: "exec", Args: guard, Protocol: int16(s.protocol)}

	results, err := s.db.Redis.Write(s.context(), script, held)
	if err != nil {
		results = [][]byte{databaseError(err)}
	}
	if !slices.Equal(results[0], okReply) {
		s.describe(name, number)
		return results[0]
	}
	for i, r := range t.requests {
		if replies[i] == nil {
			results = results[1:]
			replies[i] = s.finish(r, results[0])
		}
	}
	return array(replies...)
}
