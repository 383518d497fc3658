package netprobe

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAnyAnswerCountsAndSilenceDoesNot(t *testing.T) {
	failing := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	plain := httptest.NewServer(failing)
	private := httptest.NewUnstartedServer(failing)
	closed := httptest.NewServer(failing)
	private.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	private.StartTLS()
	defer plain.Close()
	defer private.Close()
	closed.Close()
	proxied := Target{URL: "http://api.invalid"}
	proxied.Proxy.HTTPProxy = plain.URL
	for target, want := range map[Target]bool{{URL: plain.URL}: true, {URL: private.URL}: true, {URL: closed.URL}: false, proxied: false} {
		if got := Reach(t.Context(), target); got != want {
			t.Errorf("%+v: got %t", target, got)
		}
	}
}
