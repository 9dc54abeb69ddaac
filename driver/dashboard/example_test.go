package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/justpg/justpg/driver/dashboard"
	"github.com/justpg/justpg/internal/testdb"
)

func ExampleHandler() {
	db := testdb.Example()
	defer db.Close()

	requireAdmin := func(next http.Handler) http.Handler { return next } // Your own login goes here.
	mux := http.NewServeMux()
	mux.Handle("/admin/justpg/", requireAdmin(http.StripPrefix("/admin/justpg", dashboard.Handler(db, "admin.example.com"))))

	for _, host := range []string{"admin.example.com", "other.example.com"} {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "https://"+host+"/admin/justpg/", nil))
		fmt.Println(host, response.Code)
	}
	// Output:
	// admin.example.com 200
	// other.example.com 403
}
