package guardtest

import (
	"context"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/prompt"
)

// host implements requests.Machine, and what an install asks of a machine and of a kind.
type host struct{ w *World }

func (host) Origin(caller core.Ancestry, agents []core.Agent) core.Origin {
	return core.Identify(core.CallerFacts{Ancestry: caller, Env: core.Fact[core.Env]{Known: true}, Session: core.Fact[core.Session]{Known: true}}, agents)
}

func (h host) InstallFacts(_ context.Context, _ core.Installation, caller core.Ancestry, all core.Records) core.InstallFacts {
	f := core.InstallFacts{Now: time.Now(), Home: "/home", Records: all, Origin: h.Origin(caller, all.Agents), Machine: files{}}
	f.Kind = func(string) (core.InstallKind, error) { return kind{}, nil }
	h.w.Do(func() { f.NewID = h.w.newID() })
	return f
}

func (h host) Read(_ context.Context, a core.Agent, screen bool) (text string, err error) {
	h.w.Do(func() {
		text = h.w.Conversation(a.Pin.ID).tail.Answer
		if screen {
			text = h.w.bodyOf(a).screen().Text
		}
	})
	return text, nil
}

func (h host) FollowScreen(ctx context.Context, a core.Agent, show func(core.Frame)) error {
	text, err := h.Read(ctx, a, true)
	show(core.Frame{Text: text})
	return err
}

func (host) ReloadConfig()                                    {}
func (host) RefreshShared()                                   {}
func (host) RetireBash(context.Context, core.BashJob) error   { return nil }
func (host) RecordPath(name string) string                    { return name + ".json" }
func (host) CommandOf(_ core.Agent, text string) core.Command { return prompt.CommandOf(text) }
func (host) Inbound(core.Agent) core.Inbound                  { return core.InboundDefault }
func (host) Health() api.Health                               { return api.Health{} }

// files has every folder, and every program in /bin.
type files struct{}

func (files) Folder(path string) (string, error)   { return path, nil }
func (files) Checkout(string) string               { return "" }
func (files) Protected(string) bool                { return false }
func (files) HasText(string) bool                  { return false }
func (files) Irregular(string) bool                { return false }
func (files) Executable(path string) bool          { return strings.HasPrefix(path, "/bin/") }
func (files) Environ(int) core.Env                 { return nil }
func (files) Under(pid, ancestor int) bool         { return pid == ancestor }
func (files) Panes(core.Tmux) ([]core.Pane, error) { return nil, nil }
func (files) TmuxEnviron(core.Tmux) core.Env       { return nil }
func (files) BashJob(string) core.BashJob          { return core.BashJob{} }
func (files) BashPointer(string) string            { return "" }
func (files) Rival(core.Pin) core.Rival            { return core.Rival{} }

func (files) Inbound(core.Agent) core.Inbound { return core.InboundDefault }

type kind struct{}

func (kind) Traits() core.Traits                { return traits }
func (kind) Programs(core.Session) []string     { return []string{"agent"} }
func (kind) Inherits(string, bool) bool         { return false }
func (kind) Stored(core.Agent) core.Stored      { return core.Resumable }
func (kind) CommandOf(text string) core.Command { return prompt.CommandOf(text) }

func (h host) Relay(_ context.Context, a core.Agent, input string, _ bool) error {
	h.w.Do(func() { h.w.bodyOf(a).Draft += input })
	return nil
}

func (host) Hosts() []core.HostState { return nil }

func (host) UserHome() string                  { return "/home" }
func (host) Portable(core.Agent) bool          { return true }
func (host) Relocate(core.Agent, string) error { return nil }
func (host) Unpack(core.Agent, string) error   { return nil }
func (host) Discard(string)                    {}
