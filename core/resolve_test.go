package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	pinned    = "11111111-1111-4111-8111-111111111111"
	past      = "22222222-2222-4222-8222-222222222222"
	continued = "33333333-3333-4333-8333-333333333333"
	calling   = "44444444-4444-4444-8444-444444444444"
)

// site is the machine and the kind that an install is resolved against.
type site struct {
	panes   []Pane
	bash    BashJob
	rival   Rival
	environ Env
	tip     string
}

func (*site) Folder(path string) (string, error) {
	if strings.Contains(path, "gone") {
		return "", errors.New("there is no folder " + path)
	}
	return strings.Replace(path, "/link", "/proj", 1), nil
}
func (*site) Checkout(folder string) string {
	if strings.HasPrefix(folder, "/repo") {
		return "/repo"
	}
	return ""
}

func (*site) Protected(string) bool                    { return false }
func (*site) HasText(path string) bool                 { return strings.HasSuffix(path, ".env") }
func (*site) Irregular(path string) bool               { return path == "/dev/null" }
func (*site) Executable(path string) bool              { return strings.HasPrefix(path, "/bin/") }
func (s *site) Environ(int) Env                        { return s.environ }
func (*site) Under(pid, ancestor int) bool             { return pid == ancestor }
func (s *site) Panes(Tmux) ([]Pane, error)             { return s.panes, nil }
func (*site) TmuxEnviron(Tmux) Env                     { return nil }
func (s *site) BashJob(string) BashJob                 { return s.bash }
func (*site) BashPointer(string) string                { return "" }
func (s *site) Rival(Pin) Rival                        { return s.rival }
func (*site) Traits() Traits                           { return native }
func (*site) Programs(Session) []string                { return []string{"claude"} }
func (*site) Inherits(name string, _ bool) bool        { return strings.HasPrefix(name, "ANTHROPIC_") }
func (*site) Stored(Agent) Stored                      { return Resumable }
func (*site) CommandOf(text string) Command            { return Command{Shell: strings.HasPrefix(text, "!")} }
func (*site) Account(a Agent) string                   { return a.Spec.Environ().Get("ACCOUNT") }
func (*site) AccountVariable() string                  { return "ACCOUNT" }
func (*site) Running(Agent) []Session                  { return nil }
func (*site) FolderOf(Agent) (string, error)           { return "/past", nil }
func (s *site) TipOf(_ Agent, p Pin) Tip               { return Tip{From: p.ID, ID: s.tip} }
func (*site) LastMode(Agent, string, string) Mode      { return "" }
func (*site) ArgsOf(Session) Replay                    { return Replay{Args: []string{"--model", "opus"}} }
func (*site) CheckSettings(Spec) error                 { return nil }
func (*site) Unlisted([]string, []string, bool) string { return "" }
func (*site) LostLimit(Agent, string) string           { return "" }
func (*site) Restrictions(Spec, []string) []string     { return nil }
func (*site) BypassAllowed(Agent) bool                 { return false }
func (*site) NoHooks(Agent) string                     { return "" }
func (*site) Inbound(Agent) Inbound                    { return InboundDefault }
func (*site) Advice([]string) []string                 { return nil }
func (*site) SortArgs(args []string) Replay            { return Replay{Mode: Mode(strings.Join(args, ""))} }

func (*site) Complete(_ Agent, start string) []string {
	return slices.DeleteFunc([]string{pinned, past}, func(id string) bool { return !strings.HasPrefix(id, start) })
}

// asking is one install, on a machine that already has the agent max.
type asking struct {
	Installation
	*InstallFacts
	*site
}

func (a *asking) fromSession() {
	a.Origin.Session = Session{Conversation: calling, Dir: "/caller", Process: Process{PID: 9}, Entrypoint: "cli"}
}

func (a *asking) fromAgent() {
	a.Origin = Origin{Body: a.Records.Agents[0], Actor: Actor{ID: "id", Mode: ModeManual}}
}

func (a *asking) variable(name, value string) {
	a.Installation.Environ = a.Installation.Environ.With(Var{name, value})
}

func resolved(change func(*asking)) string {
	s := &site{}
	spec := Spec{Kind: KindClaude, Title: "Max", Dir: "/proj", Program: "/bin/claude", Tmux: Tmux{"/bin/tmux", "/socket"}}
	old := Agent{ID: "id", Name: "max", Want: WantRunning, Spec: spec, Pin: Pin{ID: pinned, Spoken: true}, Permission: Permission{Mode: ModeManual}}
	f := InstallFacts{Now: epoch, NewID: "new", Home: "/home", Records: Records{Agents: []Agent{old}}, Origin: Origin{Actor: Actor{Person: true}}, Machine: s}
	f.Kind = func(string) (InstallKind, error) { return s, nil }
	a := asking{Installation{Name: "docs", Cwd: "/here", Environ: Env{{"PATH", "/bin"}}}, &f, s}
	change(&a)
	r, err := Resolve(a.Installation, f)
	if err != nil {
		return "refused: " + err.Error()
	}
	n := r.Agent
	return fmt.Sprintf("%s %s pin=%.1s dir=%s title=%s mode=%s args=%v env=%v caller=%d here=%t changes=%v %s",
		n.Name, n.Want, n.Pin.ID, n.Spec.Dir, n.Spec.Title, n.Permission.Next, n.Spec.Args, n.Spec.Environ().Strings(),
		n.Todo.Handover.Caller.PID, n.Todo.Handover.Here, r.Changes(), r.DryRun("record"))
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		name, want string
		change     func(*asking)
	}{
		{"a new agent", "docs running pin= dir=/here title=docs", func(*asking) {}},
		{"the same install again", "max running pin=1 dir=/proj title=Max", func(a *asking) { a.Name = "max" }},
		{"a name that differs in case", "refused: there is already an agent named max", func(a *asking) { a.Name = "MAX" }},
		{"deferred", "docs stopped", func(a *asking) { a.Defer = true }},
		{"a past conversation brings its folder", "pin=2 dir=/past", func(a *asking) { a.Session = "222222" }},
		{"and is followed to its tip", "pin=3", func(a *asking) {
			a.Session = past
			a.tip = continued
		}},
		{"another agent's conversation", "refused: max is already this conversation's agent", func(a *asking) { a.Session = pinned }},
		{"an id that is none", "is not a conversation's id", func(a *asking) { a.Session = "../x" }},
		{"a fresh start", "max running pin= dir=/proj", func(a *asking) {
			a.Name = "max"
			a.Session = NewSession
		}},
		{"an install never moves an agent", "waterbear move max --dir", func(a *asking) {
			a.Name = "max"
			a.Dir = new("/elsewhere")
		}},
		{"but may be named by a link", "max running pin=1 dir=/proj", func(a *asking) {
			a.Name = "max"
			a.Dir = new("/link")
		}},
		{"nor is its account", "would be lost", func(a *asking) {
			a.Name = "max"
			a.Env = Env{{"ACCOUNT", "/other"}}
		}},
		{"a folder that is missing", "refused: there is no folder /home/gone", func(a *asking) { a.Dir = new("~/gone") }},
		{"a calling session is handed over", "pin=4 dir=/caller title=docs mode= args=[--model opus] env=[PATH=/bin] caller=9 here=false", (*asking).fromSession},
		{"in its own pane", "caller=9 here=true", func(a *asking) {
			a.fromSession()
			a.Here = true
			a.environ = Env{{"PATH", "/bin"}, {"TMUX", "/own,1,0"}, {"TMUX_PANE", "%1"}}
			a.panes = []Pane{{ID: "%1", PID: 9}}
		}},
		{"--here outside tmux", "refused: --here keeps", func(a *asking) { a.Here = true }},
		{"a caller does not swap a spoken pin", "pin=1 dir=/proj title=Max mode= args=[] env=[PATH=/bin] caller=0", func(a *asking) {
			a.fromSession()
			a.Name = "max"
		}},
		{"unless it says so", "max running pin=4", func(a *asking) {
			a.fromSession()
			a.Name = "max"
			a.Pin = true
		}},
		{"variables that only came down from a session", "pin= dir=/here", func(a *asking) {
			a.Claimed = Session{Conversation: calling, Process: Process{PID: 9}}
		}},
		{"a tmux session of that name", "refused: tmux already has a session", func(a *asking) { a.panes = []Pane{{Session: "docs"}} }},
		{"only known variables are inherited", "env=[ANTHROPIC_MODEL=x PATH=/bin]", func(a *asking) {
			a.variable("ANTHROPIC_MODEL", "x")
			a.variable("AWS_SECRET", "x")
		}},
		{"a provider and MCP servers bring theirs", "env=[ANTHROPIC_CLOUD=1 CLOUD_KEY=k PATH=/bin TRACKER_TOKEN=t]", (*asking).onCloud},
		{"and are named", "Saved for its provider and MCP servers: CLOUD_KEY, TRACKER_TOKEN.", (*asking).onCloud},
		{"as is what is missing", "name UNSET, which is not set", (*asking).onCloud},
		{"and what is left", "Left out of its environment: OTHER_TOKEN.", (*asking).onCloud},
		{"a flag beats a variable", "title=flag", func(a *asking) {
			a.variable("CLAUDE_RC_TITLE", "variable")
			a.Title = new("flag")
		}},
		{"a variable that is no number", "must be a whole number", func(a *asking) { a.variable("CLAUDE_RC_NET_CHECK_SECS", "soon") }},
		{"an address that is none", "must be an http or https address", func(a *asking) { a.variable("CLAUDE_RC_CONNECT_URL", "example") }},
		{"the bash waterbear's job", "pin=2 dir=/past title=Old", func(a *asking) {
			a.bash = BashJob{Name: "docs", Conversation: past, Settings: Env{{"CLAUDE_RC_TITLE", "Old"}}}
		}},
		{"a doorbell that is a device", "must be an ordinary file", func(a *asking) { a.Doorbell = new("/dev/null") }},
		{"a person widens a mode", "mode=auto", func(a *asking) { a.Args = &[]string{"auto"} }},
		{"an agent cannot", "refused: the permission mode auto is wider than manual", func(a *asking) {
			a.fromAgent()
			a.Args = &[]string{"auto"}
		}},
		{"and passes its own limit on", "mode=manual", (*asking).fromAgent},
		{"a wake that is a shell command", "refused: a ! command", func(a *asking) {
			a.fromAgent()
			a.Wake = new("!rm")
		}},
		{"a program that is not there", "refused: the program claude was not found", func(a *asking) { a.variable("PATH", "/usr/bin") }},
	} {
		if got := resolved(c.change); !strings.Contains(got, c.want) {
			t.Errorf("%s: %q is missing from: %s", c.name, c.want, got)
		}
	}
}

func (*site) Needs(a Agent) (n Needs) {
	if a.Spec.Environ().Get("ANTHROPIC_CLOUD") != "" {
		n = Needs{Provider: []string{"CLOUD_"}, Named: []string{"TRACKER_TOKEN", "UNSET"}, Required: []string{"UNSET"}}
	}
	return n
}

func (a *asking) onCloud() {
	a.variable("ANTHROPIC_CLOUD", "1")
	a.variable("CLOUD_KEY", "k")
	a.variable("TRACKER_TOKEN", "t")
	a.variable("OTHER_TOKEN", "o")
}

var _ SessionKind = (*site)(nil)
