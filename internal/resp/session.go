package resp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/justpg/justpg/driver"
)

// commandTimeout is when a client is told that the database does not answer.
const commandTimeout = 30 * time.Second

// A session is one client's connection.
type session struct {
	*server
	id     int
	socket *socket
	out    []byte
	// closing ends the session once out has been sent.
	closing       bool
	authenticated bool
	// sendsMuch is set by a read that calls for the larger buffer.
	sendsMuch bool

	// writing guards the socket's writes, and all that the subscriber's goroutine reads.
	writing    sync.Mutex
	protocol   protocol
	subscriber *subscriber

	// described guards what CLIENT LIST shows to other sessions.
	described sync.Mutex
	name      string
	number    int

	pipeline    []request
	transaction transaction

	deadline       context.Context
	cancelDeadline context.CancelFunc
	renewAt        time.Time
}

func newSession(srv *server, conn net.Conn, id int) *session {
	return &session{server: srv, id: id, socket: newSocket(conn), protocol: 2, authenticated: srv.Password == "", cancelDeadline: func() {}}
}

func (s *session) run() {
	defer func() {
		s.stopSubscriber()
		s.cancelDeadline()
	}()
	in := bufio.NewReaderSize(s, firstBufferBytes)
	for !s.closing {
		if s.sendsMuch {
			in = bufio.NewReaderSize(in, readBufferBytes) // It returns in, if that is large enough.
		}
		limit := usualLimits
		if !s.authenticated {
			limit = strangerLimits
		}
		s.socket.maxBacklog = 2 * limit.commandBytes
		words, err := readCommand(in, limit)
		if err != nil {
			if _, malformed := errors.AsType[protocolError](err); malformed {
				s.reply(errorReply("ERR %v", err))
			}
			break
		}
		if len(words) > 0 {
			s.handle(words)
		}
	}
	s.flush()
}

// Read answers all that has arrived before it waits for more. What a client sends together is
// therefore run together, with no timer.
func (s *session) Read(p []byte) (int, error) {
	if s.flush(); s.closing || s.stopping.Err() != nil {
		return 0, io.EOF
	}
	n, err := s.socket.Read(p)
	s.sendsMuch = n >= firstBufferBytes/2
	return n, err
}

func (s *session) handle(words [][]byte) {
	r := request{command: findCommand(words[0]), args: words[1:], db: s.Database(s.number)}
	if refusal := s.refusal(r.command, words); refusal != nil {
		s.transaction.refused = s.transaction.open
		s.reply(refusal)
		return
	}
	switch {
	case s.transaction.open && !r.is(immediate):
		s.reply(s.transaction.queue(r))
	case r.local != nil:
		s.runPipeline()
		s.reply(r.local(s, r.args))
	case r.is(blocking):
		s.block(r)
	default:
		s.pipeline = append(s.pipeline, r)
		if len(s.pipeline) == maxPipeline {
			s.runPipeline()
		}
	}
}

// refusal is the error for a command that cannot be run or queued now.
func (s *session) refusal(c *command, words [][]byte) []byte {
	switch {
	case c == nil:
		// A web page can make a browser send these to a port on its own machine, with commands in the body.
		s.closing = s.closing || word(words[0]) == "post" || word(words[0]) == "host:"
		return unknownCommand(words)
	case len(words) != c.arity && (c.arity > 0 || len(words) < -c.arity):
		return arityError(c.name)
	case !s.authenticated && !c.is(beforeAuth):
		return errorReply("NOAUTH Authentication required.")
	case s.transaction.open && c.is(notInMulti):
		return errorReply("ERR Command not allowed inside a transaction")
	case s.protocol == 2 && s.subscriptions() > 0 && !c.is(whileSubscribed):
		return errorReply("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", c.name)
	}
	return nil
}

func unknownCommand(words [][]byte) []byte {
	shown := ""
	for _, arg := range words[1:] {
		if len(shown) >= 128 {
			break
		}
		shown += fmt.Sprintf("'%s' ", arg[:min(len(arg), 128-len(shown))])
	}
	return errorReply("ERR unknown command '%.128s', with args beginning with: %s", words[0], shown)
}

// reply follows the replies to all earlier commands.
func (s *session) reply(reply []byte) {
	s.runPipeline()
	s.out = append(s.out, reply...)
}

// flush answers every command so far, and says whether the client took the replies.
func (s *session) flush() bool {
	s.runPipeline()
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.sendLocked()
}

func (s *session) sendLocked() bool {
	if len(s.out) == 0 {
		return true
	}
	err := s.socket.send(s.out)
	if s.out = s.out[:0]; cap(s.out) > 4*readBufferBytes {
		s.out = nil
	}
	s.closing = s.closing || err != nil
	return err == nil
}

// context bounds a call to the database. One serves for a second, which spares each call a timer.
func (s *session) context() context.Context {
	if now := time.Now(); now.After(s.renewAt) {
		s.cancelDeadline()
		s.deadline, s.cancelDeadline = context.WithTimeout(s.running, commandTimeout)
		s.renewAt = now.Add(time.Second)
	}
	return s.deadline
}

func databaseError(err error) []byte {
	if errors.Is(err, driver.ErrReadOnly) {
		return errorReply("READONLY %v", driver.ErrReadOnly)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errorReply("ERR PostgreSQL did not answer within %v", commandTimeout)
	}
	if _, unreachable := errors.AsType[*pgconn.ConnectError](err); unreachable {
		return errorReply("ERR cannot connect to PostgreSQL")
	}
	return errorReply("ERR %v", err)
}
