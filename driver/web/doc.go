// Package web connects justpg to net/http.
//
//   - [RateLimit] is middleware that answers 429 past a limit.
//   - [Sessions] keeps typed sessions behind a cookie.
//   - [SCSStore] is a session store for github.com/alexedwards/scs.
//   - [ChannelEvents] and [StreamEvents] serve server-sent events.
package web
