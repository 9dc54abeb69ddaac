package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// Guard refuses cross-site requests, and those whose Host is not localhost, an IP address or one of
// hosts. A page that has pointed its own name at this server arrives with that name.
func Guard(next http.Handler, hosts []string) http.Handler {
	known := []string{"localhost"}
	for _, host := range hosts {
		known = append(known, hostName(host))
	}
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		host := hostName(r.Host)
		_, notAnAddress := netip.ParseAddr(host)
		switch site := r.Header.Get("Sec-Fetch-Site"); {
		case notAnAddress != nil && !slices.Contains(known, host):
			http.Error(w, fmt.Sprintf("justpg does not answer to the host %q. Name it with --http-host, or in dashboard.Handler.", host), http.StatusForbidden)
		// Another site may link to a page, but not load one.
		case (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document":
			http.Error(w, "justpg refuses requests from other sites.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func hostName(hostPort string) string {
	name := (&url.URL{Host: strings.TrimSpace(hostPort)}).Hostname()
	return strings.TrimSuffix(strings.ToLower(name), ".")
}

// RequirePassword asks for password by HTTP basic authentication, with any user name.
func RequirePassword(next http.Handler, password string) http.Handler {
	want := sha256.Sum256([]byte(password))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		if got := sha256.Sum256([]byte(given)); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="justpg", charset="UTF-8"`)
			http.Error(w, "justpg needs its password, with any user name.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
