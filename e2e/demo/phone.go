package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"waterbear/e2e/mock"
)

// relayTo takes "NAME TEXT", and sends the text to that agent as the phone would.
func relayTo(cloud *mock.Cloud) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		line, _ := io.ReadAll(r.Body)
		name, text, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		if text == "" || !cloud.Say(name, text) {
			w.WriteHeader(http.StatusNotFound)
		}
	}
}

// phone is the demo's agent of that name: each line that it is given goes to the relay.
func phone(address string) {
	fmt.Println("This stands in for your phone. Press m, or attach, and type an agent's name and a message:\n\n  max hello from the train")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(send(address, lines.Text()))
	}
}

func send(address, line string) string {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, address, strings.NewReader(line))
	if err != nil {
		return err.Error()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "Begin with the name of a connected agent."
	}
	return "Sent."
}
