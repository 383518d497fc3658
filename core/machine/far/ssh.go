package far

import (
	"cmp"
	"encoding/hex"
	"os/exec"
	"slices"
	"syscall"

	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/core/api"
)

// The hidden commands that a host runs for another machine.
const (
	ServeCommand = "_serve"
	ShellCommand = "_shell"
)

// Options say who is dialling.
type Options struct {
	Env     core.Env
	Version string
	Actor   core.Actor
	// Interactive lets ssh ask its questions on the terminal.
	Interactive bool
}

// ssh builds the command lines for one host.
type ssh struct {
	Options
	host string
	// shunMaster is set after a dial that hung, as it does on a shared connection that has gone stale.
	shunMaster bool
}

// NewLink returns a link that is not dialled yet.
func NewLink(host string, o Options) *Link {
	l := &Link{Options: o, host: host, tried: make(chan struct{})}
	l.Start = l.serve
	return l
}

// usualPath has the places of waterbear, Claude Code and tmux that a shell which is not a login's may lack.
const usualPath = `PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:$HOME/go/bin"; export PATH; `

// command runs waterbear on the host, and tells it if that is for an agent.
func (s *ssh) command(options []string, args ...string) *exec.Cmd {
	words := append([]string{"waterbear"}, args...)
	if !s.Actor.Person {
		words = append([]string{"env", core.CallerVariable + "=" + string(cmp.Or(s.Actor.Mode, core.ModeManual))}, words...)
	}
	remote := shellquote.Join("sh", "-c", usualPath+"exec "+shellquote.Join(words...))
	cmd := exec.Command("ssh", slices.Concat(options, []string{"-o", "RemoteCommand=none", "--", s.host, remote})...) //nolint:noctx // its link ends it
	cmd.Env = s.Env.Strings()
	return cmd
}

// serve forwards nothing, so that the host gets no way into this machine.
func (s *ssh) serve() *exec.Cmd {
	options := []string{"-T", "-a", "-x", "-C", "-o", "ClearAllForwardings=yes", "-o", "ControlMaster=no",
		"-o", "ConnectTimeout=10", "-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=2"}
	if s.shunMaster {
		options = append(options, "-o", "ControlPath=none")
	}
	if s.Interactive {
		return s.command(options, ServeCommand)
	}
	cmd := s.command(append(options, "-o", "BatchMode=yes"), ServeCommand)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a jump host's ssh is not in batch mode, and must find no terminal to ask on
	return cmd
}

// Attach implements api.Transport. What the host says of its pane is not used on this machine.
func (s *ssh) Attach(name string, _ api.Pane) *exec.Cmd {
	return s.command([]string{"-t"}, "attach", "--", name)
}

// Shell implements api.Transport. The folder is encoded, since the far shell's quoting is not known.
func (s *ssh) Shell(folder string) *exec.Cmd {
	return s.command([]string{"-t"}, ShellCommand, hex.EncodeToString([]byte(folder)))
}
