package resp

import (
	"bytes"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// writeStallAfter is the latest that a write is taken to be waiting for a client that is itself still writing.
const writeStallAfter = 50 * time.Millisecond

var errBacklogFull = errors.New("the client sent too much while it was waiting or not reading")

// A socket is a connection that can be read ahead while its session is busy with something else.
type socket struct {
	net.Conn
	// backlog is what was read ahead, and ended why that reading stopped for good.
	backlog    bytes.Buffer
	ended      error
	maxBacklog int

	// stall is left running between writes: setting a timer for each would cost a system call.
	stall          *time.Timer
	mu             sync.Mutex
	armed, sending bool
	// stalled is not nil once a write is being read behind, and is closed when that reading stops.
	stalled chan struct{}
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn}
	s.stall = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.armed = false; s.sending {
			s.stalled = s.startReading()
		}
	})
	s.stall.Stop()
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	if s.backlog.Len() > 0 {
		n, _ := s.backlog.Read(p)
		if s.backlog.Len() == 0 {
			s.backlog = bytes.Buffer{}
		}
		return n, nil
	}
	if s.ended != nil {
		return 0, s.ended
	}
	return s.Conn.Read(p)
}

// send writes replies. Many clients write a whole pipeline before they read, and would wait for
// ever on a server that had stopped reading.
func (s *socket) send(replies []byte) error {
	s.mu.Lock()
	if s.sending = true; !s.armed {
		s.armed = true
		s.stall.Reset(writeStallAfter)
	}
	s.mu.Unlock()

	_, err := s.Write(replies)

	s.mu.Lock()
	stalled := s.stalled
	s.sending, s.stalled = false, nil
	s.mu.Unlock()
	if stalled != nil {
		s.stopReading(stalled)
	}
	return err
}

// startReading reads ahead until stopReading. done is closed before that only if the client goes away.
func (s *socket) startReading() (done chan struct{}) {
	done = make(chan struct{})
	go func() {
		defer close(done)
		s.readAhead()
	}()
	return done
}

func (s *socket) readAhead() {
	for s.ended == nil {
		s.backlog.Grow(bytes.MinRead)
		room := s.backlog.AvailableBuffer()
		n, err := s.Conn.Read(room[:cap(room)])
		s.backlog.Write(room[:n])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		if s.ended = err; s.backlog.Len() > s.maxBacklog {
			s.backlog, s.ended = bytes.Buffer{}, errBacklogFull
			_ = s.Close()
		}
	}
}

func (s *socket) stopReading(stopped <-chan struct{}) {
	_ = s.SetReadDeadline(time.Unix(1, 0))
	<-stopped
	_ = s.SetReadDeadline(time.Time{})
}
