// Package dashboard lets an application mount justpg's dashboard behind its own login.
package dashboard

import (
	"net/http"

	"github.com/justpg/justpg/driver"
	"github.com/justpg/justpg/internal/dashboard"
)

// Handler returns the dashboard of db. It asks for no password, and whoever reaches it can read
// payloads and cancel jobs, so put it behind a login. Mount it at a path that ends in a slash, with
// [http.StripPrefix].
//
// It refuses cross-site requests. It answers to localhost, to IP addresses, and to the names in
// hosts, such as "admin.example.com"; a request for any other Host is refused.
func Handler(db *driver.DB, hosts ...string) http.Handler {
	return dashboard.Guard(dashboard.New(db), hosts)
}
