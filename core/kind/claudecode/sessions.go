package claudecode

import (
	"cmp"
	"strconv"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
)

// Accounts implements kind.Sessions.
func (k *Kind) Accounts(agents []core.Agent) (accounts []string) {
	for _, dir := range claude.DirsOf(k.env, agents) {
		accounts = append(accounts, string(dir))
	}
	return accounts
}

// Registry implements kind.Sessions.
func (*Kind) Registry(account string) string { return claude.Dir(account).Registry() }

// RegistryPID implements kind.Sessions.
func (*Kind) RegistryPID(path string) int { return claude.RegistryPID(path) }

// List implements kind.Sessions.
func (*Kind) List(account string, except map[int]bool) core.Fact[[]core.Session] {
	return claude.Dir(account).SessionsExcept(except)
}

// Session implements kind.Sessions.
func (*Kind) Session(account string, p core.Process) (core.Session, error) {
	return claude.Dir(account).Session(p)
}

// Wrapped implements kind.Sessions.
func (*Kind) Wrapped(pid int) core.Wrapped { return claude.FindWrapped(pid) }

// Caller implements kind.Sessions.
func (k *Kind) Caller(ancestry []core.Process, env core.Env) (core.Fact[core.Session], core.Mode) {
	dirs := []claude.Dir{claude.DirOf(k.env)}
	if env.Get("HOME") != "" && claude.DirOf(env) != dirs[0] {
		dirs = append(dirs, claude.DirOf(env))
	}
	none := core.KnownAt(core.Session{}, time.Now())
	for _, dir := range dirs {
		found := dir.SessionsOf(ancestry)
		if len(found.Value) > 0 {
			s := found.Value[0]
			return core.KnownAt(s, found.At), lastMode(dir, s.Dir, s.Conversation)
		} else if !found.Known {
			none = none.Doubted(found.Why)
		}
	}
	return none, ""
}

// Claimed implements kind.Sessions.
func (*Kind) Claimed(env core.Env) (s core.Session, account string) {
	s.Conversation = env.Get("CLAUDE_CODE_SESSION_ID")
	s.Entrypoint = env.Get("CLAUDE_CODE_ENTRYPOINT")
	s.Process.PID, _ = strconv.Atoi(env.Get("CLAUDE_PID"))
	return s, string(claude.DirOf(env))
}

// Setup implements kind.Sessions.
func (*Kind) Setup(a core.Agent) kind.Setup {
	env := claude.Environ(a)
	actual := env
	bypassAllowed := claude.BypassAllowed(a)
	if b := a.Run.Body; b.WasReady() || b.Hooked { // a wrapper script may have set a key, or added a flag
		args, pairs, _ := proc.Command(b.PID())
		actual = env.With(core.ParseEnv(pairs)...)
		bypassAllowed = bypassAllowed || claude.AllowsBypass(args)
	}
	var refreshed string
	if !claude.HasKey(actual) {
		refreshed = string(claude.DirFor(a))
	}
	return kind.Setup{
		Refreshed: refreshed,
		Env:       env, Address: claude.APIAddress(env), NoRemote: cmp.Or(claude.NoRemote(actual), claude.SourcesOf(a).NoRemote()),
		Login: claude.Account(claude.EnvOf(a)), BypassAllowed: bypassAllowed, Folders: claude.FoldersOf(a),
	}
}

// StartFacts implements kind.Sessions.
func (*Kind) StartFacts(a core.Agent) string { return claude.StartFacts(a) }

// ToolShell implements kind.Sessions.
func (*Kind) ToolShell(args []string) bool { return claude.ToolShell(args) }

// Refresh reads Claude Desktop's records of its chats again.
func (k *Kind) Refresh() { k.chats.Store(new(k.desktop.Chats())) }

func (k *Kind) desktopChats() []core.DesktopChat {
	if k.chats.Load() == nil {
		k.Refresh()
	}
	return *k.chats.Load()
}

// LoginFile implements kind.Sessions.
func (*Kind) LoginFile(a core.Agent) string { return claude.DirFor(a).Path(".credentials.json") }

// LacksRemote implements kind.Sessions.
func (*Kind) LacksRemote(a core.Agent) bool { return claude.LacksFeature(claude.EnvOf(a)) }
