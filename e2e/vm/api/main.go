// Api serves the mock inside the virtual machine, at a fixed address. GET /history prints
// the history that came with the last prompt.
package main

import (
	"fmt"
	"log"
	"net/http"

	"waterbear/e2e/mock"
)

func main() {
	api := mock.Start()
	http.Handle("/", api.Config.Handler)
	http.HandleFunc("/history", func(w http.ResponseWriter, _ *http.Request) {
		if all := api.Requests(); len(all) > 0 {
			_, _ = fmt.Fprint(w, all[len(all)-1].History)
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:8787", nil))
}
