package resp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/justpg/justpg/driver"
)

// A topicKind is what a subscription names. Its value starts the names of its commands and replies.
type topicKind string

const (
	channels topicKind = ""
	patterns topicKind = "p"
)

// A subscriber is a session's subscriptions, and the goroutine that writes their messages.
type subscriber struct {
	*driver.RedisSubscriber
	// leave ends each subscription.
	leave map[topicKind]map[string]func()
	done  chan struct{}
}

func (s *session) subscriptions() int {
	if s.subscriber == nil {
		return 0
	}
	return len(s.subscriber.leave[channels]) + len(s.subscriber.leave[patterns])
}

func (kind topicKind) subscribe(s *session, args [][]byte) []byte {
	// Held until the confirmations are sent, so that no message comes before them.
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.subscriber == nil {
		source, err := s.db.Redis.Subscriber(s.context())
		if err != nil {
			return databaseError(err)
		}
		s.subscriber = &subscriber{source, map[topicKind]map[string]func(){channels: {}, patterns: {}}, make(chan struct{})}
		go s.deliver(s.subscriber)
	}
	joined := s.subscriber.leave[kind]
	fresh := map[string]int{}
	var names []string
	for _, arg := range args {
		if _, repeated := fresh[string(arg)]; !repeated && joined[string(arg)] == nil {
			fresh[string(arg)], names = len(names), append(names, string(arg))
		}
	}
	leave, err := s.subscriber.Join(s.context(), names, kind == patterns)
	if err != nil {
		return databaseError(err)
	}
	for _, arg := range args {
		if name := string(arg); joined[name] == nil {
			joined[name] = leave[fresh[name]]
			s.audiences.count(kind, name, +1)
		}
		s.confirm(string(kind)+"subscribe", bulk(arg))
	}
	s.sendLocked()
	return nil
}

func (kind topicKind) unsubscribe(s *session, args [][]byte) []byte {
	s.writing.Lock()
	defer s.writing.Unlock()
	var names []string
	for _, arg := range args {
		names = append(names, string(arg))
	}
	if names == nil && s.subscriber != nil {
		names = slices.Sorted(maps.Keys(s.subscriber.leave[kind]))
	}
	if names == nil {
		s.confirm(string(kind)+"unsubscribe", s.protocol.null())
	}
	for _, name := range names {
		s.leaveTopic(kind, name)
		s.confirm(string(kind)+"unsubscribe", bulk(name))
	}
	return nil
}

func (s *session) leaveTopic(kind topicKind, name string) {
	if s.subscriber != nil && s.subscriber.leave[kind][name] != nil {
		s.subscriber.leave[kind][name]()
		delete(s.subscriber.leave[kind], name)
		s.audiences.count(kind, name, -1)
	}
}

func (s *session) confirm(action string, name []byte) {
	s.out = appendHeader(append(appendBulk(s.protocol.appendPush(s.out, 3), action), name...), ':', s.subscriptions())
}

func (s *session) stopSubscriber() {
	sub := s.subscriber
	if sub == nil {
		return
	}
	s.writing.Lock()
	for kind, joined := range sub.leave {
		for name := range joined {
			s.leaveTopic(kind, name)
		}
	}
	s.subscriber = nil
	s.writing.Unlock()
	sub.Close()
	<-sub.done
}

// deliver writes messages until the subscriber is closed. The protocol has no way to report a gap,
// so one ends the connection, as it would with Redis.
func (s *session) deliver(sub *subscriber) {
	defer close(sub.done)
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	for {
		message, pattern, err := sub.Receive(context.Background())
		s.writing.Lock()
		var out []byte
		for err == nil {
			if out = s.appendMessage(out, sub, message, pattern); len(out) >= 4*readBufferBytes {
				break
			}
			message, pattern, err = sub.Receive(noWait)
		}
		if len(out) > 0 {
			if _, writeErr := s.socket.Write(out); writeErr != nil {
				err = writeErr
			}
		}
		stopped, listening := s.subscriber != sub, s.subscriptions() > 0
		s.writing.Unlock()
		switch {
		case stopped:
			return
		case err == nil || errors.Is(err, context.Canceled), errors.Is(err, driver.ErrGap) && !listening:
		default:
			_ = s.socket.Close()
			return
		}
	}
}

// appendMessage leaves out a message whose subscription has ended since it arrived.
func (s *session) appendMessage(out []byte, sub *subscriber, message driver.Message, pattern string) []byte {
	switch {
	case pattern == "" && sub.leave[channels][message.Channel] != nil:
		out = appendBulk(s.protocol.appendPush(out, 3), "message")
	case sub.leave[patterns][pattern] != nil:
		out = appendBulk(appendBulk(s.protocol.appendPush(out, 4), "pmessage"), pattern)
	default:
		return out
	}
	return appendBulk(appendBulk(out, message.Channel), message.Payload)
}
