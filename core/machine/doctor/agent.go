package doctor

import (
	"errors"
	"fmt"
	"strings"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
)

func (p Patient) agent(c *chart, s observe.Sight) {
	a := s.Agent
	before := len(c.findings)
	v, _ := p.Snapshot.Find(a.Name)
	attach := "waterbear attach " + a.Name
	converge := "waterbear converge " + a.Name
	lost := observe.CheckFolder(a.Spec.Dir)
	switch detail := fmt.Sprintf("it is %s: %s", v.State, v.Detail); {
	case lost != nil:
		c.add(Problem, "folder", lost.Error(), "put the folder back, or make that path a link to it")
	case v.State == core.CrashLoop:
		c.add(Problem, "state", "it keeps dying: "+string(v.Detail), "see why with: waterbear logs "+a.Name)
	case v.State == core.Broken:
		c.add(Problem, "state", detail, "then run: "+converge)
	case v.State == core.NeedsLogin:
		c.add(Problem, "state", "its login has expired", "run /login after: "+attach)
	case v.State == core.Blocked && a.Run.Body.Ready.IsZero():
		c.add(Problem, "trust", "it cannot start, because "+string(v.Detail), attach)
	case v.State == core.Blocked:
		c.add(Note, "state", detail, attach)
	case v.State == core.Waiting || v.State == core.Limited:
		c.add(Note, "state", detail, "")
	}
	if p.World.Protected(a.Spec.Dir) {
		c.add(Note, "folder", "macOS protects "+a.Spec.Dir+", and can hold the agent up behind a privacy dialog", "give waterbear and tmux Full Disk Access in System Settings")
	}
	if s.Observation.Traits.Native {
		p.transcript(c, s)
		p.body(c, s, v)
	}
	if len(c.findings) == before {
		c.add(Fine, "state", fmt.Sprintf("it matches its record (%s)", v.State), "")
	}
}

func (p Patient) transcript(c *chart, s observe.Sight) {
	a := s.Agent
	if !a.Pin.Spoken {
		return // a young conversation has no file
	}
	found, err := catalog.Fingerprint(s.Transcript)
	switch copies := claude.DirFor(a).Copies(a.Pin.ID); {
	case a.Run.Body.Unsaved:
		c.add(Problem, "transcript", core.UnsavedWarning, "")
	case backup.Lacks(s.Transcript, backup.CopyPath(p.World.Store, a.ID, a.Pin.ID)):
		c.add(Problem, "transcript", "its transcript is missing or has lost turns; waterbear has a whole copy", "waterbear restore")
	case err == nil && !found.Understood:
		c.add(Problem, "format", "its transcript is in a format that waterbear does not understand", "upgrade waterbear")
	case err != nil || !found.Messages:
		c.add(Problem, "transcript", "its transcript is gone or empty: "+s.Transcript, "put it back, or start afresh with: waterbear install "+a.Name+" --session new")
	case len(copies) > 1:
		c.add(Problem, "transcript", "its conversation has more than one transcript, which can make a resume fail: "+strings.Join(copies, ", "), "move all but "+s.Transcript+" away")
	}
	if tip := s.Observation.Tip; tip.ID != "" && tip.ID == a.Pin.ID {
		c.add(Problem, "lineage", "its conversation has been continued as "+tip.ID, "waterbear converge "+a.Name)
	} else if len(tip.Candidates) > 0 {
		c.add(Note, "lineage", "its conversation may go on in "+strings.Join(tip.Candidates, " or "), "to choose one: waterbear install "+a.Name+" --session ID")
	}
}

func (p Patient) body(c *chart, s observe.Sight, v core.AgentView) {
	a := s.Agent
	env := claude.EnvOf(s.Agent)
	b := a.Run.Body
	converge := "waterbear converge " + a.Name
	if b.Exists() && b.Inner == 0 {
		if _, err := claude.DirOf(env).Session(b.Process); errors.Is(err, claude.ErrFormat) || s.Observation.Report.State == core.Unknown {
			c.add(Problem, "format", "Claude Code describes it in a format that waterbear does not understand", "upgrade waterbear")
		}
	}
	// A body that is up shows that the folder is trusted now, but not that it will be next time.
	if !claude.Trusted(env, a.Spec.Dir) && (v.State != core.Blocked || !b.Ready.IsZero()) && observe.CheckFolder(a.Spec.Dir) == nil {
		level := map[bool]Level{true: Problem, false: Note}[b.Ready.IsZero() || a.Spec.Dir == env.Get("HOME")]
		c.add(level, "trust", "Claude Code does not remember trusting "+a.Spec.Dir+", so its next start may stop at a dialog",
			"run claude there once and trust the folder; trust in the home folder itself is never saved")
	}
	switch {
	case v.Astray != "":
		c.add(Problem, "conversation", "its body holds "+string(v.Astray)+", which is not its own conversation", converge)
	case s.Card.Diverged:
		c.add(Problem, "diverged", "it and another process both added turns; both branches are saved in "+string(s.Card.Branches), converge)
	case s.Card.Behind:
		c.add(Problem, "behind", "another process added turns that it has not loaded", converge)
	}
	if s.Card.Twin != core.TwinNone {
		c.add(Note, "twin", "it has a "+string(s.Card.Twin)+" twin in Claude Desktop", "see which chat with: waterbear --twins")
	}
	switch {
	case v.Remote == core.Unavailable:
		c.add(Note, "remote", "it cannot be reached from a phone: "+string(v.RemoteDetail), "")
	case v.Remote == core.Disconnected && b.Exists() && !a.Run.Link.Ended:
		c.add(Problem, "remote", "Remote Control is disconnected: "+string(v.RemoteDetail), converge)
	}
	if v.Narrowed != "" {
		c.add(Note, "mode", fmt.Sprintf("it came back in %s mode, not %s, because a change could not be ruled out", v.Mode, v.Narrowed), "press Shift+Tab after: waterbear attach "+a.Name)
	}
	if v.Outdated {
		c.add(Note, "version", "it runs Claude Code "+string(v.Version)+", and a newer one is installed", "waterbear restart "+a.Name+" --when-idle")
	}
}
