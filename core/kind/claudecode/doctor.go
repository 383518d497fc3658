package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// oldest is the first release that has what waterbear relies on.
const oldest = "2.1.240"

// InstallHint implements kind.Checks.
func (*Kind) InstallHint() core.Finding {
	return core.Finding{Level: core.Problem, Check: "claude", Text: "Claude Code is not on your PATH", Fix: "npm install -g @anthropic-ai/claude-code"}
}

// CheckProgram implements kind.Checks.
func (k *Kind) CheckProgram(f *core.Findings, path, version string, agents []core.Agent, s core.Snapshot) {
	switch {
	case version == "":
		f.Add(core.Problem, "claude", path+" does not run", "install Claude Code again")
	case core.Older(version, oldest):
		f.Add(core.Problem, "claude", "Claude Code "+version+" is too old to report its state", "claude update")
	default:
		f.Add(core.Fine, "claude", "Claude Code "+version, "")
	}
	env := k.env
	if len(agents) > 0 {
		env = claude.Environ(agents[0])
	}
	switch {
	case s.Tally(func(s core.State) bool { return s == core.NeedsLogin }) > 0:
		f.Add(core.Problem, "login", "the login has expired", "run claude, and then /login")
	case claude.HasKey(env):
		f.Add(core.Fine, "login", "a key or token from the environment is used", "")
	case claude.HasAccount(env):
		f.Add(core.Fine, "login", "Claude Code has an account", "")
	default:
		f.Add(core.Note, "login", "Claude Code has no login on record", "run claude, and then /login")
	}
}

// CheckAgent implements kind.Checks.
func (k *Kind) CheckAgent(f *core.Findings, s core.Sight, card core.TwinCard) {
	if s.Agent.Pin.Spoken { // a young conversation has no file
		k.checkTranscript(f, s)
	}
	checkStart(f, s)
	checkHooks(f, s)
	if unset := claude.Needs(s.Agent).Required; len(unset) > 0 {
		f.Add(core.Note, "environment", "its MCP settings name "+strings.Join(unset, ", ")+", which it does not get", "from a shell that has it, run: waterbear install "+s.Agent.Name)
	}
	checkBody(f, s, card)
}

func (k *Kind) checkTranscript(f *core.Findings, s core.Sight) {
	a := s.Agent
	path, _ := claude.TranscriptOf(a, a.Pin)
	found, err := catalog.Fingerprint(path)
	switch copies := claude.DirFor(a).Copies(a.Pin.ID); {
	case a.Run.Body.Unsaved:
		f.Add(core.Problem, "transcript", core.UnsavedWarning, "")
	case backup.Lacks(path, backup.CopyPath(k.store, a.ID, a.Pin.ID)):
		f.Add(core.Problem, "transcript", "its transcript is missing or has lost turns; waterbear has a whole copy", "waterbear restore")
	case err == nil && !found.Understood:
		f.Add(core.Problem, "format", "its transcript is in a format that waterbear does not understand", "upgrade waterbear")
	case err != nil || !found.Messages:
		f.Add(core.Problem, "transcript", "its transcript is gone or empty: "+path, "put it back, or start afresh with: waterbear install "+a.Name+" --session new")
	case len(copies) > 1:
		f.Add(core.Problem, "transcript", "its conversation has more than one transcript, which can make a resume fail: "+strings.Join(copies, ", "), "move all but "+path+" away")
	}
	if tip := s.Observation.Tip; tip.ID != "" && tip.ID == a.Pin.ID {
		f.Add(core.Problem, "lineage", "its conversation has been continued as "+tip.ID, "waterbear converge "+a.Name)
	} else if len(tip.Candidates) > 0 {
		f.Add(core.Note, "lineage", "its conversation may go on in "+strings.Join(tip.Candidates, " or "), "to choose one: waterbear install "+a.Name+" --session ID")
	}
}

// checkStart looks at trust. A body that is up shows that the folder is trusted now, but not that it will be next time.
func checkStart(f *core.Findings, s core.Sight) {
	a := s.Agent
	env := claude.EnvOf(a)
	ready := a.Run.Body.WasReady()
	alreadyAsking := s.View.State == core.Blocked && !ready
	if alreadyAsking || claude.Trusted(env, a.Spec.Dir) || !home.Exists(a.Spec.Dir) {
		return
	}
	level := core.Note
	if !ready || a.Spec.Dir == env.Get("HOME") {
		level = core.Problem
	}
	f.Add(level, "trust", "Claude Code does not remember trusting "+a.Spec.Dir+", so its next start may stop at a dialog",
		"run claude there once and trust the folder; trust in the home folder itself is never saved")
}

func checkBody(f *core.Findings, s core.Sight, card core.TwinCard) {
	a := s.Agent
	v := s.View
	b := a.Run.Body
	converge := "waterbear converge " + a.Name
	if b.Exists() && b.Inner == 0 {
		if _, err := claude.DirFor(a).Session(b.Process); errors.Is(err, claude.ErrFormat) || s.Observation.Report.State == core.Unknown {
			f.Add(core.Problem, "format", "Claude Code describes it in a format that waterbear does not understand", "upgrade waterbear")
		}
	}
	switch {
	case v.WrongConversation != "":
		f.Add(core.Problem, "conversation", "its body holds "+string(v.WrongConversation)+", which is not its own conversation", converge)
	case card.Diverged:
		f.Add(core.Problem, "diverged", "it and another process both added turns; both branches are saved in "+string(card.Branches), converge)
	case card.Behind:
		f.Add(core.Problem, "behind", "another process added turns that it has not loaded", converge)
	}
	if card.Twin != core.TwinNone {
		f.Add(core.Note, "twin", "it has a "+string(card.Twin)+" twin in Claude Desktop", "see which chat with: waterbear --twins")
	}
	checkRemote(f, s)
	if v.Narrowed != "" {
		f.Add(core.Note, "mode", fmt.Sprintf("it came back in %s mode, not %s, because a change could not be ruled out", v.Mode, v.Narrowed), "press Shift+Tab after: waterbear attach "+a.Name)
	}
	if v.Outdated {
		f.Add(core.Note, "version", "it runs Claude Code "+string(v.Version)+", and a newer one is installed", "waterbear restart "+a.Name+" --when-idle")
	}
}

func checkRemote(f *core.Findings, s core.Sight) {
	v := s.View
	b := s.Agent.Run.Body
	unreachable := "it cannot be reached from a phone: " + string(v.RemoteDetail)
	converge := "waterbear converge " + v.Name
	switch {
	case v.Remote == core.Unavailable && s.Observation.NoRemote != "": // by the user's own set-up
		f.Add(core.Note, "remote", unreachable, "")
	case v.Remote == core.Connected || !b.WasReady():
	case v.Remote == core.Unavailable || s.Agent.Run.Link.Ended():
		f.Add(core.Problem, "remote", unreachable, "")
	case v.Remote == core.Disconnected:
		f.Add(core.Problem, "remote", unreachable, converge)
	default:
		f.Add(core.Problem, "remote", "Remote Control is not known to be connected: "+cmp.Or(string(v.RemoteDetail), "it has not come up yet"), converge)
	}
	if b.Expiry != "" {
		f.Add(core.Note, "login", b.Expiry, "run /login after: waterbear attach "+v.Name)
	}
}

// checkHooks also catches a cause that cannot be read here, such as a policy that comes from Anthropic's servers.
func checkHooks(f *core.Findings, s core.Sight) {
	const firstHook = 10 * time.Second
	b := s.Agent.Run.Body
	why := claude.NoHooks(s.Agent)
	neverHeard := b.WasReady() && !b.Hooked && s.Observation.Now.Sub(b.Ready) > firstHook && s.Agent.Run.Turn.Began.After(b.Ready)
	if neverHeard {
		why = cmp.Or(why, "a setting or a policy has switched them off")
	}
	if why != "" {
		f.Add(core.Note, "hooks", core.NoHooksWarning(why), "")
	}
}
