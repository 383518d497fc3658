// Package rig builds a throw-away user: a home, an environment made from nothing, a private
// tmux server and a mock API. Nothing in it can reach the real user's own.
package rig

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/e2e/mock"
)

// Key is the made-up API key.
const Key = "sk-ant-made-up-00000000000000000000"

// Programs are what a rig has on its PATH.
type Programs struct{ Waterbear, Claude string }

// Rig is one throw-away user.
type Rig struct {
	// Root holds everything. Proj is a trusted folder in Home.
	Root, Home, Proj string
	Env              core.Env
	API              *mock.API
	// Cloud is nil until Subscribe.
	Cloud   *mock.Cloud
	trusted []string
	account string
}

// New makes a rig.
func New(p Programs) (*Rig, error) {
	root, err := os.MkdirTemp("/tmp", "wb") // TMPDIR can be too long for a socket
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	r := &Rig{Root: root, Home: root + "/home", Proj: root + "/home/proj", API: mock.Start()}
	race := "atexit_sleep_ms=0 log_path=" + root + "/race"
	r.Env = core.ParseEnv([]string{
		"HOME=" + r.Home, "USER=user", "SHELL=/bin/sh", "LANG=C.UTF-8", "TERM=xterm-256color", "PATH=" + root + "/bin:/usr/bin:/bin",
		"TMUX_TMPDIR=" + root, "TMPDIR=" + root, "CLAUDE_CODE_TMPDIR=" + root, "GORACE=" + race,
		"ANTHROPIC_API_KEY=" + Key, "ANTHROPIC_BASE_URL=" + r.API.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"HTTPS_PROXY=" + r.API.URL, "NO_PROXY=127.0.0.1,localhost",
	})
	tmux, err := exec.LookPath(cmp.Or(os.Getenv("WATERBEAR_TEST_TMUX"), "tmux"))
	return r, errors.Join(err, os.Mkdir(root+"/bin", 0o700),
		r.Link("waterbear", p.Waterbear), r.Link("claude", p.Claude), r.Link("tmux", tmux),
		r.Trust(r.Proj), r.Configure(""), r.Write(".claude/settings.json", fmt.Sprintf(`{"env":{"GORACE":%q}}`, race)))
}

// Link puts a program on the rig's PATH.
func (r *Rig) Link(name, target string) error {
	_ = os.Remove(r.Bin(name))
	return os.Symlink(target, r.Bin(name))
}

// Bin is the path of a program on the rig's PATH.
func (r *Rig) Bin(name string) string { return filepath.Join(r.Root, "bin", name) }

// Path resolves a path against the home folder.
func (r *Rig) Path(name string) string { return home.Home{User: r.Home}.Expand(name, r.Home) }

// Write writes a file.
func (r *Rig) Write(name, text string) error { return home.WriteQuickly(r.Path(name), []byte(text)) }

// Configure writes config.toml. The machine's own service manager and desktop are always left out.
func (r *Rig) Configure(text string) error {
	return r.Write(".config/waterbear/config.toml", "service = \"embedded\"\nnotify.desktop = false\n"+text)
}

// Trust makes folders, and tells Claude Code that they are trusted. No Claude Code may be running.
func (r *Rig) Trust(folders ...string) error {
	type project struct {
		Trusted bool `json:"hasTrustDialogAccepted"`
	}
	projects := map[string]project{}
	r.trusted = append(r.trusted, folders...)
	for _, folder := range r.trusted {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		projects[folder] = project{true}
	}
	list, err := codec.Marshal(projects)
	return errors.Join(err, r.Write(".claude.json",
		fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":%s%s}`, Key[len(Key)-20:], list, r.account)))
}

// Subscribe gives the user a made-up claude.ai login in place of the key. No Claude Code may be running.
func (r *Rig) Subscribe() error {
	r.Cloud = r.API.Login()
	r.Env = r.Env.Without("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC").With(core.ParseEnv([]string{
		"NODE_EXTRA_CA_CERTS=" + r.Path("mock.pem"), "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
	})...)
	r.account = fmt.Sprintf(`,"oauthAccount":{"accountUuid":%q,"organizationUuid":%q,"emailAddress":%q}`, mock.AccountID, mock.OrganizationID, mock.Email)
	return errors.Join(r.Write("mock.pem", mock.CertificatePEM()), r.Trust(), r.LogIn(time.Now().AddDate(1, 0, 0)))
}

// LogIn is a login in another terminal, which lasts until a time.
func (r *Rig) LogIn(expires time.Time) error {
	r.Cloud.Set(func(f *mock.Faults) { f.DeadLogin = false })
	return r.Write(".claude/.credentials.json", mock.Credentials(expires))
}

// State is the rig's waterbear home.
func (r *Rig) State() home.Home {
	h, _ := home.Find(r.Env) // HOME is set
	return h
}

// Socket is the guard's.
func (r *Rig) Socket() api.Socket { return api.Socket(r.State().Socket()) }

// Command prepares a program to run as the rig's user. Leading NAME=VALUE words set variables.
func (r *Rig) Command(words ...string) *exec.Cmd {
	at := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	program := words[at]
	if home.Exists(r.Bin(program)) {
		program = r.Bin(program)
	}
	cmd := exec.Command(program, words[at+1:]...) //nolint:noctx // Close ends whatever is left
	cmd.Env = r.Env.With(core.ParseEnv(words[:at])...).Strings()
	cmd.Dir = r.Proj
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Result is a finished command.
type Result struct {
	Out, Err string
	Status   int
}

func (r Result) String() string { return r.Out + r.Err }

// Run runs a program to its end.
func (r *Rig) Run(words ...string) Result { return Finish(r.Command(words...)) }

// Finish runs a prepared command to its end.
func Finish(cmd *exec.Cmd) Result {
	var out, said bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &said
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Err: err.Error(), Status: -1}
	}
	return Result{out.String(), said.String(), cmd.ProcessState.ExitCode()}
}

// halt stops everything that runs under the rig's tmux servers, parents first, so that none starts one unseen.
func (r *Rig) halt() (all []core.Process) {
	sockets, _ := filepath.Glob(r.Root + "/tmux-*/*")
	var pids []int
	for _, socket := range sockets {
		var pid int
		if _, err := fmt.Sscan(r.Run("tmux", "-S", socket, "display-message", "-p", "#{pid}").Out, &pid); err == nil {
			pids = append(pids, pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		if info, err := proc.Stat(pids[i]); err == nil {
			_ = proc.Signal(info.Process, syscall.SIGSTOP) // it may have just ended
			all = append(all, info.Process)
			pids = append(pids, proc.Children(pids[i])...)
		}
	}
	return all
}

// PowerCut kills the guard, tmux and every body, with no chance for any to tidy up.
func (r *Rig) PowerCut() {
	h := r.State()
	_ = os.Remove(h.Path("embedded")) // so that neither half of the guard brings the other back
	for _, lock := range []string{h.Path("parent.lock"), h.GuardLock(), h.Path("parent.lock")} {
		p, _ := proc.Holder(lock)
		kill(p)
	}
	kill(r.halt()...)
}

func kill(all ...core.Process) {
	for _, p := range all {
		if proc.Signal(p, syscall.SIGKILL) == nil {
			_ = proc.Wait(context.Background(), p)
		}
	}
}

// Close ends every process of the rig and removes it.
func (r *Rig) Close() {
	r.PowerCut()
	r.API.Stop()
	_ = os.RemoveAll(r.Root)
}
