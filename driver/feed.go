package driver

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

const (
	feedChannel = "justpg:feed"
	// Any role can notify on the feed, so a frame's lengths are not trusted past justpg's own limits.
	maxFeedChannel = 8 << 10
	maxFeedPayload = 256 << 20
)

// feed decodes the notifications that justpg._notify sends. One transaction's notifications arrive
// together and in order, so only the latest sender can be in the middle of a sequence.
type feed struct {
	sender uint32
	// open is set while verbatim copies of the feed's messages arrive on their own channels.
	open    bool
	pending []byte
}

// isCopy says whether a notification on an ordinary channel will also come through the feed.
func (f *feed) isCopy(sender uint32) bool { return f.open && f.sender == sender }

// read hands each complete message to deliver, which must not keep the slices.
func (f *feed) read(sender uint32, notification string, deliver func(channel, payload []byte)) {
	header, content, ok := strings.Cut(notification, ":")
	if ok && strings.HasPrefix(header, "(") {
		*f = feed{sender: sender, open: true, pending: f.pending[:0]}
		return
	}
	var err error
	if f.pending, err = base64.StdEncoding.AppendDecode(f.pending, []byte(content)); err != nil || !ok || !f.isCopy(sender) {
		*f = feed{}
		return
	}

	rest := f.pending
	for {
		channel, afterChannel, channelLength := cutFrame(rest)
		payload, afterPayload, payloadLength := cutFrame(afterChannel)
		if channelLength > maxFeedChannel || payloadLength > maxFeedPayload {
			*f = feed{}
			return
		}
		if payload == nil {
			break
		}
		deliver(channel, payload)
		rest = afterPayload
	}
	if len(rest) < len(f.pending) {
		f.pending = append(f.pending[:0], rest...)
	}
	if !strings.HasPrefix(header, "+") {
		if f.open = false; cap(f.pending) > 1<<20 {
			f.pending = nil
		}
	}
}

// cutFrame splits off one length-prefixed frame, which is nil until all of it has arrived.
func cutFrame(data []byte) (frame, rest []byte, length uint32) {
	if len(data) < 4 {
		return nil, nil, 0
	}
	length, data = binary.BigEndian.Uint32(data), data[4:]
	if uint64(len(data)) < uint64(length) {
		return nil, nil, length
	}
	return data[:length], data[length:], length
}
