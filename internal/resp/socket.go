package resp

import (
	"bytes"
	"errors"
	"net"
	"os"
	"time"
)

// writeStallAfter is when a write is taken to be waiting for a client that is itself still writing.
const writeStallAfter = 50 * time.Millisecond

var errBacklogFull = errors.New("the client sent too much while it was waiting or not reading")

// A socket is a connection that can be read ahead while its session is busy with something else.
type socket struct {
	net.Conn
	// backlog is what was read ahead, and ended why that reading stopped for good.
	backlog    bytes.Buffer
	ended      error
	maxBacklog int

	stall     *time.Timer
	stallRead chan struct{}
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn, stallRead: make(chan struct{}, 1)}
	s.stall = time.AfterFunc(time.Hour, func() {
		s.readAhead()
		s.stallRead <- struct{}{}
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
	s.stall.Reset(writeStallAfter)
	_, err := s.Write(replies)
	if !s.stall.Stop() {
		s.stopReading(s.stallRead)
	}
	return err
}

// watch reads ahead until stop is called, and closes left if the client goes away first.
func (s *socket) watch() (left <-chan struct{}, stop func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.readAhead()
	}()
	return done, func() { s.stopReading(done) }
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
