package tests

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/driver/web"
	"github.com/justpg/justpg/internal/testdb"
)

func anyButSecret(r *http.Request) (string, bool) {
	name := r.URL.Query().Get("name")
	return name, name != "secret"
}

// eventSource reads a response as a browser's EventSource does.
type eventSource struct {
	t        *testing.T
	response *http.Response
	lines    *bufio.Scanner
	lastID   string
}

func serveEvents(t *testing.T, handler http.Handler) (connect func(name, lastID string) *eventSource) {
	server := httptest.NewUnstartedServer(handler)
	// The server's own limits must not end a response.
	server.Config.WriteTimeout, server.Config.ReadHeaderTimeout = time.Millisecond, time.Minute
	server.Start()
	t.Cleanup(server.Close)
	return func(name, lastID string) *eventSource {
		t.Helper()
		request := testdb.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"?name="+name, nil))(t)
		request.Header.Set("Last-Event-ID", lastID)
		response, err := server.Client().Do(request)
		testdb.Check(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return &eventSource{t: t, response: response, lines: bufio.NewScanner(response.Body), lastID: lastID}
	}
}

// block returns the next event's data, or its name in brackets. Without data it gives "(id)" or "(comment)".
func (s *eventSource) block() string {
	s.t.Helper()
	var data []string
	name, other := "", "(comment)"
	for s.lines.Scan() && s.lines.Text() != "" {
		if strings.Contains(s.lines.Text(), "\r") {
			s.t.Fatalf("a browser would split %q", s.lines.Text())
		}
		field, value, _ := strings.Cut(s.lines.Text(), ":")
		switch value = strings.TrimPrefix(value, " "); field {
		case "data":
			data = append(data, value)
		case "event":
			name = value
		case "id":
			s.lastID, other = value, "(id)"
		}
	}
	testdb.Check(s.t, s.lines.Err())
	switch {
	case data == nil:
		return other
	case name != "":
		return "[" + name + "]"
	}
	return strings.Join(data, "\n")
}

func (s *eventSource) expect(blocks ...string) {
	s.t.Helper()
	for _, want := range blocks {
		testdb.Equal(s.t, s.block(), want)
	}
}

func TestChannelEventsKeepEachPayloadOneEvent(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	connect := serveEvents(t, web.ChannelEvents(db, anyButSecret, web.EventsConfig{
		Filter: func(_ *http.Request, payload []byte) bool { return string(payload) != "private" },
	}))
	browser := connect("news", "")
	testdb.Equal(t, browser.response.Header.Get("Content-Type"), "text/event-stream")
	for _, payload := range []string{"a\n\nevent: x\r\rid: 7\r\nb\n", "private", "", " c", "private"} {
		testdb.Check(t, db.Events.Publish(t.Context(), "news", []byte(payload)))
	}
	browser.expect("(id)", "a\n\nevent: x\n\nid: 7\nb\n", "", " c")

	connect("news", browser.lastID).expect("(id)", "[gap]")
}

func TestStreamEventsResumeFromLastEventID(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	connect := serveEvents(t, web.StreamEvents(db, anyButSecret, web.EventsConfig{}))
	appendEntries(t, db, 1)

	// A browser that leaves before its first event still has a position.
	browser := connect("s", "")
	browser.expect("(id)")
	start := browser.lastID
	appendEntries(t, db, 2, 3)
	browser = connect("s", start)
	browser.expect("(id)", "2")
	browser = connect("s", browser.lastID)
	browser.expect("(id)", "3")
	appendEntries(t, db, 4)
	browser.expect("4")

	testdb.Must(db.Streams.Trim(t.Context(), "s", driver.StreamRetention{MaxLength: 1}))(t)
	connect("s", start).expect("(id)", "[gap]", "4")
	connect("s", "999999").expect("[gap]", "4")
	serveEvents(t, web.StreamEvents(db, anyButSecret, web.EventsConfig{FromOldest: true}))("s", "").expect("(id)", "4")
}

func TestStreamEventsReportEachGapOnce(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	connect := serveEvents(t, web.StreamEvents(db, anyButSecret, web.EventsConfig{FromOldest: true}))
	browser := connect("s", "")
	browser.expect("(id)")
	testdb.Exec(t, db.Pool(), "select justpg.stream_append('s', '1'), justpg.stream_trim('s', 0)")
	browser = connect("s", browser.lastID)
	browser.expect("(id)", "[gap]")

	appendEntries(t, db, 2)
	connect("s", browser.lastID).expect("(id)", "2")
}

func TestStreamEventsMovePastWhatTheFilterWithholds(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	browser := serveEvents(t, web.StreamEvents(db, anyButSecret, web.EventsConfig{
		KeepAlive: 10 * time.Millisecond,
		Filter:    func(*http.Request, []byte) bool { return false },
	}))("s", "")
	appendEntries(t, db, 1, 2)
	newest := strconv.FormatInt(testdb.Must(db.Streams.Position(t.Context(), "s"))(t), 10)
	testdb.Eventually(t, "the browser has the newest position", func() bool {
		if block := browser.block(); block != "(id)" && block != "(comment)" {
			t.Fatalf("got %q, which was to be withheld", block)
		}
		return browser.lastID == newest
	})
}

// deadlineMeter notes the most bytes that had to be written within one deadline.
type deadlineMeter struct {
	http.ResponseWriter
	since, most int
}

func (m *deadlineMeter) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func (m *deadlineMeter) SetWriteDeadline(time.Time) error {
	m.since = 0
	return nil
}

func (m *deadlineMeter) Write(data []byte) (int, error) {
	m.since += len(data)
	m.most = max(m.most, m.since)
	return m.ResponseWriter.Write(data)
}

func TestEventsGiveASlowClientTimeForALargePayload(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	payload := strings.Repeat("x", 1<<20)
	testdb.Check(t, db.Streams.Append(t.Context(), "s", payload))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	handler := web.StreamEvents(db, anyButSecret, web.EventsConfig{
		FromOldest: true,
		Filter:     func(*http.Request, []byte) bool { stop(); return true },
	})
	response := httptest.NewRecorder()
	meter := &deadlineMeter{ResponseWriter: response}
	handler.ServeHTTP(meter, httptest.NewRequestWithContext(ctx, http.MethodGet, "/?name=s", nil))
	testdb.Equal(t, strings.HasSuffix(response.Body.String(), `data: "`+payload+"\"\n\n"), true)
	testdb.Equal(t, meter.most, 32<<10)
}

func TestEventsKeepAliveAndEndWithTheDriver(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	browser := serveEvents(t, web.StreamEvents(db, anyButSecret, web.EventsConfig{KeepAlive: 10 * time.Millisecond}))("s", "")
	browser.expect("(id)", "(comment)", "(comment)")
	db.Close()
	for browser.lines.Scan() {
		testdb.Equal(t, strings.Trim(browser.lines.Text(), ":"), "")
	}
	testdb.Check(t, browser.lines.Err())
}

func TestEventsRefuseBadRequests(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	streams, channels := web.StreamEvents(db, anyButSecret, web.EventsConfig{}), web.ChannelEvents(db, anyButSecret, web.EventsConfig{})
	for _, c := range []struct {
		handler      http.Handler
		name, lastID string
		want         int
	}{
		{streams, "secret", "", http.StatusForbidden},
		{channels, "secret", "", http.StatusForbidden},
		{streams, "s", "seven", http.StatusBadRequest},
		{streams, "%00", "", http.StatusBadRequest},
		{streams, strings.Repeat("s", 256), "", http.StatusBadRequest},
		{channels, "justpg:feed", "", http.StatusBadRequest},
	} {
		request, response := httptest.NewRequest(http.MethodGet, "/?name="+c.name, nil), httptest.NewRecorder()
		request.Header.Set("Last-Event-ID", c.lastID)
		c.handler.ServeHTTP(response, request)
		testdb.Equal(t, response.Code, c.want)
	}
}
