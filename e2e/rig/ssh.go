package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// Wire is the network between a rig and another's real sshd, on a loopback port.
type Wire struct {
	// Delay is added each way. Dials counts the connections.
	Delay atomic.Int64
	Dials atomic.Int32

	listener net.Listener
	sshd     func() *exec.Cmd
	frozen   sync.RWMutex
	mu       sync.Mutex
	open     []net.Conn
}

// Reach lets this rig's ssh reach another rig under some names. Its ssh reads no other settings or keys.
func (r *Rig) Reach(far *Rig, names ...string) (*Wire, error) {
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ssh, err := exec.LookPath("ssh")
	for _, key := range []string{r.Path("ssh-key"), far.Path("host-key")} {
		if !home.Exists(key) && r.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Status != 0 {
			err = errors.New("ssh-keygen failed")
		}
	}
	hostKey, unread := os.ReadFile(far.Path("host-key.pub"))
	earlier, _ := os.ReadFile(r.Path("ssh-config")) // there is none for the first
	port := listener.Addr().(*net.TCPAddr).Port
	server := far.Path("sshd-" + fmt.Sprint(port))
	err = errors.Join(err, unread,
		os.WriteFile(r.Bin("ssh"), fmt.Appendf(nil, "#!/bin/sh\nexec %s -F %s \"$@\"\n", ssh, r.Path("ssh-config")), 0o700),
		r.Write("known-"+names[0], fmt.Sprintf("[127.0.0.1]:%d %s", port, hostKey)),
		r.Write("ssh-config", fmt.Sprintf("%sHost %s\nHostName 127.0.0.1\nPort %d\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\n",
			earlier, strings.Join(names, " "), port, r.Path("ssh-key"), r.Path("known-"+names[0]))),
		far.Write(server, fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nPermitUserRC no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv %s\n",
			far.Path("host-key"), r.Path("ssh-key.pub"), `"`+strings.Join(far.Env.Strings(), `" "`)+`"`)))
	if os.Getuid() == 0 {
		err = errors.Join(err, os.MkdirAll("/run/sshd", 0o755)) // its service would have made this
	}
	w := &Wire{listener: listener, sshd: func() *exec.Cmd { return far.Command("/usr/sbin/sshd", "-i", "-f", server) }}
	go w.serve()
	return w, err
}

func (w *Wire) serve() {
	for conn, err := w.listener.Accept(); err == nil; conn, err = w.listener.Accept() {
		w.Dials.Add(1)
		w.mu.Lock()
		w.open = append(w.open, conn)
		w.mu.Unlock()
		go w.connect(conn)
	}
}

func (w *Wire) connect(conn net.Conn) {
	defer conn.Close()
	sshd := w.sshd()
	in, _ := sshd.StdinPipe()
	out, _ := sshd.StdoutPipe()
	if sshd.Start() != nil {
		return
	}
	go w.carry(in, conn)
	w.carry(conn, out)
	_ = sshd.Wait() // it fails whenever the line is cut
}

// carry delays each packet by itself, as a long line does.
func (w *Wire) carry(to io.WriteCloser, from io.Reader) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 1024)
	go func() {
		defer close(packets)
		for {
			data := make([]byte, 64<<10)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			packets <- packet{data[:n], time.Now().Add(time.Duration(w.Delay.Load()))}
		}
	}()
	for p := range packets {
		time.Sleep(time.Until(p.due))
		w.frozen.RLock()
		_, _ = to.Write(p.data) // the other direction notices the end
		w.frozen.RUnlock()
	}
	_ = to.Close()
}

// Freeze holds every packet, and closes nothing, until thaw is called.
func (w *Wire) Freeze() (thaw func()) {
	w.frozen.Lock()
	return sync.OnceFunc(w.frozen.Unlock)
}

// Cut ends every connection.
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.open {
		_ = conn.Close()
	}
	w.open = nil
}

// Close cuts the line for good.
func (w *Wire) Close() {
	_ = w.listener.Close()
	w.Cut()
}

// Share logs this rig in to the account of another, at the same service.
func (r *Rig) Share(other *Rig) error {
	var shared core.Env
	for _, v := range other.Env {
		if r.Env.Get(v.Name) != strings.ReplaceAll(v.Value, other.Root, r.Root) {
			shared = append(shared, v)
		}
	}
	r.Env = r.Env.Filter(func(name string) bool { return other.Env.Get(name) != "" }).With(shared...)
	r.Cloud = other.Cloud
	r.account = other.account
	return errors.Join(r.Trust(), r.LogIn(time.Now().Add(time.Hour)))
}
