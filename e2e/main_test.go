// Package e2e tests the built program, with real tmux and the real Claude Code against a mock API.
package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/store"
	"waterbear/e2e/mock"
	"waterbear/e2e/rig"
)

// builds holds the programs that the tests compile.
var builds string

func TestMain(m *testing.M) {
	var err error
	if builds, err = os.MkdirTemp("", "waterbear-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(builds)
	m.Run()
}

// program compiles something once, under the race detector if the tests run under it.
func program(name, pkg string, flags ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		info, _ := debug.ReadBuildInfo()
		if name != "standin" && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			flags = append(flags, "-race")
		}
		out := filepath.Join(builds, home.Tag(pkg+strings.Join(flags, "")), name)
		return out, rig.Build(context.Background(), out, pkg, flags...)
	})
}

var (
	waterbear = program("waterbear", "./cmd/waterbear")
	// jumpy has a clock that a test can move, and a fast tick.
	jumpy   = program("waterbear", "./cmd/waterbear", "-tags=chaos")
	standin = program("standin", "./e2e/standin")
)

func realClaude() (string, error) {
	return rig.Tool(cmp.Or(os.Getenv("WATERBEAR_TEST_CLAUDE"), "claude"), "claude")
}

// machine is a rig with assertions.
type machine struct {
	*rig.Rig
	t testing.TB
}

// open holds the rigs in use, whose processes a panic would leave running.
var open sync.Map

func must[T any](value T, err error) T {
	if err != nil {
		for r := range open.Range {
			r.(*rig.Rig).PowerCut()
		}
		panic(err)
	}
	return value
}

func newMachine(t testing.TB, self, agent func() (string, error)) *machine {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return anotherMachine(t, self, agent)
}

func anotherMachine(t testing.TB, self, agent func() (string, error)) *machine {
	t.Helper()
	var programs rig.Programs
	var err error
	if programs.Waterbear, err = self(); err == nil {
		programs.Claude, err = agent()
	}
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{must(rig.New(programs)), t}
	open.Store(m.Rig, true)
	t.Cleanup(func() {
		defer open.Delete(m.Rig)
		races, _ := filepath.Glob(m.Root + "/race.*")
		for _, path := range races {
			t.Errorf("a data race:\n%s", m.read(path))
		}
		if log := m.read(m.State().GuardLog()); strings.Contains(log, "level=ERROR") || strings.Contains(log, "panic") {
			t.Errorf("the guard failed:\n%s", log)
		}
		if t.Failed() {
			m.dump()
		}
		m.Close()
	})
	return m
}

func withClaude(t testing.TB) *machine  { t.Helper(); return newMachine(t, waterbear, realClaude) }
func withStandin(t testing.TB) *machine { t.Helper(); return newMachine(t, jumpy, standin) }

func (m *machine) dump() {
	m.t.Log("\n", m.Run("waterbear", "list"), m.read(m.State().GuardLog()))
	all, _ := store.Store{Home: m.State()}.LoadAll()
	for _, a := range all.Agents[:min(len(all.Agents), 3)] {
		screen := strings.ReplaceAll(m.Run("waterbear", "read", a.Name, "--screen").Out, "\n\n", "")
		m.t.Log("\n", m.Run("waterbear", "logs", "-n", "12", a.Name), strings.ReplaceAll(screen, "──", ""))
	}
}

func (m *machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) read(path string) string {
	text, _ := os.ReadFile(m.Path(path))
	return string(text)
}

func (m *machine) write(path, text string) { m.t.Helper(); m.check(m.Write(path, text)) }

func (m *machine) append(path, text string) {
	m.t.Helper()
	f := must(os.OpenFile(m.Path(path), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	must(f.WriteString(text))
	m.check(f.Close())
}

func (m *machine) exists(path string) bool {
	_, err := os.Lstat(m.Path(path))
	return err == nil
}

// run runs a program that must succeed.
func (m *machine) run(words ...string) string {
	m.t.Helper()
	r := m.Run(words...)
	if r.Status != 0 {
		m.t.Fatalf("%q: status %d\n%s", words, r.Status, r)
	}
	return r.Out
}

func (m *machine) wb(args ...string) string {
	m.t.Helper()
	return m.run(append([]string{"waterbear"}, args...)...)
}

func (m *machine) tmux(args ...string) string {
	m.t.Helper()
	return strings.TrimSpace(m.run(append([]string{"tmux", "-u"}, args...)...))
}

// fails runs waterbear, which must exit with this status and say this.
func (m *machine) fails(status int, says string, args ...string) {
	m.t.Helper()
	if r := m.Run(append([]string{"waterbear"}, args...)...); r.Status != status || !strings.Contains(r.String(), says) {
		m.t.Fatalf("%q: want status %d and %q, got status %d:\n%s", args, status, says, r.Status, r)
	}
}

func decode[T any](text string) (value T) {
	return must(value, codec.Unmarshal([]byte(text), &value))
}

func (m *machine) has(text string, wants ...string) {
	m.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			m.t.Fatalf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func (m *machine) lacks(text string, unwanted string) {
	m.t.Helper()
	if strings.Contains(text, unwanted) {
		m.t.Fatalf("%q must not be in:\n%.3000s", unwanted, text)
	}
}

func equal[T comparable](m *machine, what string, got, want T) {
	m.t.Helper()
	if got != want {
		m.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// patience is only ever used up by a test that is failing.
const patience = 90 * time.Second

func (m *machine) until(what string, is func() bool) {
	m.t.Helper()
	deadline := time.Now().Add(patience)
	for wait := time.Millisecond; !is(); wait = min(wait*2, 40*time.Millisecond) {
		if time.Now().After(deadline) {
			m.t.Fatalf("timed out waiting for %s", what)
		}
		time.Sleep(wait)
	}
}

func (m *machine) snapshot() core.Snapshot {
	s, _ := api.List.Call(context.Background(), m.Socket(), api.None{})
	return s
}

func (m *machine) view(name string) core.AgentView {
	v, _ := m.snapshot().Find(name)
	return v
}

func (m *machine) await(name, what string, is func(core.AgentView) bool) (v core.AgentView) {
	m.t.Helper()
	m.until(name+" "+what, func() bool { v = m.view(name); return is(v) })
	return v
}

func (m *machine) state(name string, states ...core.State) core.AgentView {
	m.t.Helper()
	return m.await(name, fmt.Sprint("to be ", states), func(v core.AgentView) bool { return slices.Contains(states, v.State) })
}

func (m *machine) ready(name string) core.AgentView {
	m.t.Helper()
	return m.state(name, core.Idle, core.Done)
}

// reborn waits until another body than this one is at its prompt.
func (m *machine) reborn(old core.AgentView) core.AgentView {
	m.t.Helper()
	return m.await(old.Name, "to be back", func(v core.AgentView) bool { return v.PID != old.PID && v.State.AtPrompt() })
}

func (m *machine) kill(pid core.Number) {
	m.t.Helper()
	if pid <= 1 {
		m.t.Fatal("there is no process to kill")
	}
	m.check(syscall.Kill(int(pid), syscall.SIGKILL))
}

// crash kills a body and waits for the next.
func (m *machine) crash(name string) core.AgentView {
	m.t.Helper()
	v := m.view(name)
	m.kill(v.PID)
	return m.reborn(v)
}

// install makes an agent in manual mode that has been told a word.
func (m *machine) install(name, word string, more ...string) core.AgentView {
	m.t.Helper()
	m.wb(slices.Concat([]string{"install", name, "--wake", "remember the word " + word}, more, []string{"--", "--permission-mode", "manual"})...)
	v := m.state(name, core.Done)
	m.written(string(v.SessionID), "Reply to: remember the word "+word)
	return v
}

func (m *machine) claude() claude.Dir { return claude.DirOf(m.Env) }

func (m *machine) transcript(id string) string {
	path, _ := m.claude().Locate(m.Proj, id)
	return path
}

// written waits until text is in a transcript, which lags behind the screen.
func (m *machine) written(id, text string) {
	m.t.Helper()
	m.until(text+" to be in the transcript", func() bool { return strings.Contains(m.read(m.transcript(id)), text) })
}

// heard waits until the model has been sent a prompt.
func (m *machine) heard(prompt string) (found mock.Request) {
	m.t.Helper()
	m.until("the model to hear "+prompt, func() bool {
		requests := m.API.Requests()
		i := slices.IndexFunc(requests, func(r mock.Request) bool { return strings.Contains(r.Prompt, prompt) })
		if i >= 0 {
			found = requests[i]
		}
		return i >= 0
	})
	return found
}

// memory is the history that an agent sends to the model with a new prompt.
func (m *machine) memory(name string) string {
	m.t.Helper()
	probe := fmt.Sprintf("probe %d.", len(m.API.Requests()))
	m.wb("send", name, probe, "--wait", "--timeout", "80s")
	return m.heard(probe).History
}

func (m *machine) screen(target string) string {
	return m.Run("tmux", "-u", "capture-pane", "-p", "-t", target).Out
}

func (m *machine) shows(target, text string) {
	m.t.Helper()
	m.until(fmt.Sprintf("%q on the screen of %s", text, target), func() bool { return strings.Contains(m.screen(target), text) })
}

// say types as a person would, into a Claude Code that need not be an agent.
func (m *machine) say(target, text string) {
	m.t.Helper()
	composer := func(want core.Composer) func() bool {
		return func() bool { return m.composer(target).Composer == want }
	}
	m.until("an empty composer", composer(core.EmptyComposer))
	m.tmux("set-buffer", "-b", "say", "--", text+" ", ";", "paste-buffer", "-p", "-b", "say", "-t", target)
	m.until("the text to show", composer(core.Draft))
	m.tmux("send-keys", "-t", target, "Enter")
}

// session starts a Claude Code of the user's own, in a tmux session, and waits for it to register.
func (m *machine) session(name string, words ...string) (s core.Session) {
	m.t.Helper()
	pid := must(strconv.Atoi(m.tmux(slices.Concat([]string{"new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "150", "-y", "40", "-s", name, "-c", m.Proj, "env"}, m.Env.Strings(), words)...)))
	m.until("the session to register", func() bool {
		sessions := m.claude().SessionsExcept(nil).Value
		i := slices.IndexFunc(sessions, func(s core.Session) bool { return s.Process.PID == pid && s.State != "" })
		if i >= 0 {
			s = sessions[i]
		}
		return i >= 0
	})
	return s
}

// allowed lets Bash calls through without a prompt.
var allowed = []string{"--permission-mode", "manual", "--allowedTools", "Bash"}

// bash has a Claude Code run a command with its Bash tool, and returns the output and "status N".
func (m *machine) bash(target, command string) string {
	m.t.Helper()
	seen := len(m.API.Requests())
	name := fmt.Sprint("job", seen)
	m.write(name, fmt.Sprintf("{ %s; } >~/%s.out 2>&1; echo \"status $?\" >>~/%[2]s.out; mv ~/%[2]s.out ~/%[2]s.done", command, name))
	m.say(target, "BASH sh "+m.Path(name))
	m.until(command+" to finish", func() bool { return m.exists(name + ".done") })
	// Until the result is on its way, the next prompt would be folded into this turn.
	m.until("its result to reach the model", func() bool {
		return slices.ContainsFunc(m.API.Requests()[seen:], func(r mock.Request) bool { return r.Prompt == "" })
	})
	return m.read(name + ".done")
}

// alerts has notifications logged, and returns a reader of them.
func (m *machine) alerts(settings string) func() []core.Event {
	m.check(m.Configure(fmt.Sprintf("notify.command = [\"sh\", \"-c\", \"cat >>%s/alerts\"]\n%s", m.Home, settings)))
	return func() (events []core.Event) {
		for line := range strings.Lines(m.read("alerts")) {
			if strings.HasSuffix(line, "\n") {
				events = append(events, decode[core.Event](line))
			}
		}
		return events
	}
}
