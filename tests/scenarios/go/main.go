// Everyday ways in which a Go program fails. The argument names one.
package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
)

var routers = map[string]func() http.Handler{
	"net/http": func() http.Handler { return http.HandlerFunc(order) },
	"middleware": func() http.Handler {
		return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			defer func() {
				if recover() != nil {
					response.WriteHeader(500)
				}
			}()
			order(response, request)
		})
	},
}

func fail(count int) int {
	doubled := count * 2
	return []int{8, 9}[doubled]
}

// A handler that recovers its own panic, to answer 404, has not failed.
func order(response http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/absent" {
		defer func() { recover(); response.WriteHeader(404) }()
		panic("absent")
	}
	fail(21)
}

func load(count int) {
	doubled := count * 2
	log.Fatalf("too many: %d", doubled)
}

func main() {
	switch os.Args[1] {
	case "log.Fatal":
		load(21)
	case "panic":
		fail(21)
	}
	server := httptest.NewServer(routers[os.Args[1]]())
	defer server.Close()
	for _, path := range []string{"/orders", "/absent"} {
		if response, err := http.Get(server.URL + path); err == nil {
			fmt.Println(response.StatusCode)
		}
	}
}
