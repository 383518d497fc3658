package mock

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// hosts are answered in Anthropic's name. Nothing is ever forwarded.
var hosts = []string{"api.anthropic.com", "platform.claude.com", "claude.ai"}

// certificate signs itself, and is trusted only by a process that is given its PEM.
var certificate = sync.OnceValue(func() tls.Certificate {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // the reader does not fail
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "waterbear mock"}, DNSNames: hosts,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	der, _ := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key) // nor does a fixed template
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
})

// CertificatePEM is for NODE_EXTRA_CA_CERTS.
func CertificatePEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate().Certificate[0]}))
}

// tunnel ends a proxied connection here, and serves it as the host that was asked for.
func (c *Cloud) tunnel(w http.ResponseWriter, r *http.Request) {
	host, _, _ := strings.Cut(r.Host, ":")
	if c.faults().Offline || !slices.Contains(hosts, host) {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a client that has gone fails the handshake
	inner := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{certificate()}})
	quiet := log.New(io.Discard, "", 0) // a probe that does not trust the certificate is no news
	_ = (&http.Server{Handler: c, ErrorLog: quiet}).Serve(&single{conn: inner})
}

// single is a listener with one connection.
type single struct {
	conn  net.Conn
	taken bool
}

func (s *single) Accept() (net.Conn, error) {
	if s.taken {
		return nil, net.ErrClosed
	}
	s.taken = true
	return s.conn, nil
}

func (s *single) Close() error   { return nil }
func (s *single) Addr() net.Addr { return s.conn.LocalAddr() }
