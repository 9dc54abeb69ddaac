package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// longestCookieAge is as long as browsers keep a cookie. The database decides when the session ends.
const longestCookieAge = 400 * 24 * time.Hour

// cookie carries token, or clears the cookie if that is "".
func (s *Sessions[T]) cookie(token string) *http.Cookie {
	cookie := &http.Cookie{
		Name: s.config.CookieName, Value: token, Path: "/", Domain: s.config.Domain,
		Secure: !s.config.AllowHTTP, HttpOnly: true, SameSite: cmp.Or(s.config.SameSite, http.SameSiteLaxMode),
		MaxAge: int(cmp.Or(s.config.MaxAge, longestCookieAge)/time.Second) + 1,
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// checkCookie finds what browsers drop without a word, which would make every login fail.
func checkCookie(cookie *http.Cookie) error {
	name := strings.ToLower(cookie.Name)
	hostOnly := strings.HasPrefix(name, "__host-")
	switch {
	case hostOnly && cookie.Domain != "":
		return fmt.Errorf("a cookie named %s cannot have a Domain", cookie.Name)
	case !cookie.Secure && (hostOnly || strings.HasPrefix(name, "__secure-")):
		return fmt.Errorf("a cookie named %s cannot go with AllowHTTP", cookie.Name)
	case !cookie.Secure && cookie.SameSite == http.SameSiteNoneMode:
		return errors.New("SameSite=None cannot go with AllowHTTP")
	}
	return cookie.Valid()
}

func (s *Sessions[T]) setCookie(w http.ResponseWriter, token string) {
	http.SetCookie(w, s.cookie(token))
	// A shared cache must not hand the token to someone else.
	w.Header().Set("Cache-Control", "no-store")
}
