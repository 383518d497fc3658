package doctor

import (
	"fmt"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/observe"
)

func (c Checker) agent(f *core.Findings, look observe.Look) {
	a := look.Agent
	before := len(f.List)
	look.View, _ = c.Snapshot.Find(a.Name) // the guard's own knows more
	checkState(f, look.Sight)
	if caution := look.View.Caution; caution != "" {
		f.Add(core.Note, "caution", string(caution), "")
	}
	if c.World.Protected(a.Spec.Dir) {
		f.Add(core.Note, "folder", "macOS protects "+a.Spec.Dir+", and can hold the agent up behind a privacy dialog", "give waterbear and tmux Full Disk Access in System Settings")
	}
	if checks, ok := c.World.Kind(a).(kind.Checks); ok {
		checks.CheckAgent(f, look.Sight, look.Card)
	}
	if len(f.List) == before {
		f.Add(core.Fine, "state", fmt.Sprintf("it matches its record (%s)", look.View.State), "")
	}
}

func checkState(f *core.Findings, s core.Sight) {
	a := s.Agent
	v := s.View
	attach := "waterbear attach " + a.Name
	detail := fmt.Sprintf("it is %s: %s", v.State, v.Detail)
	switch lost := observe.CheckFolder(a.Spec.Dir); {
	case lost != nil:
		f.Add(core.Problem, "folder", lost.Error(), core.WayOn(f.Agent))
	case v.State == core.CrashLoop:
		f.Add(core.Problem, "state", "it keeps dying: "+string(v.Detail), "see why with: waterbear logs "+a.Name)
	case v.State == core.Broken:
		f.Add(core.Problem, "state", detail, "then run: waterbear converge "+a.Name)
	case v.State == core.Failed:
		f.Add(core.Problem, "state", "its last turn failed: "+string(v.Detail), attach)
	case v.State == core.Stuck:
		f.Add(core.Problem, "state", detail, "")
	case s.Observation.Pulse == core.PulseSilent && v.State != core.Blocked:
		f.Add(core.Problem, "state", "it does not answer", "waterbear converge "+a.Name)
	case v.State == core.Unknown && s.Observation.Traits.Hooks:
		f.Add(core.Problem, "state", detail, attach)
	case v.State == core.NeedsLogin:
		f.Add(core.Problem, "state", "its login has expired", "run /login after: "+attach)
	case v.State == core.Blocked && !a.Run.Body.WasReady():
		f.Add(core.Problem, "trust", "it cannot start, because "+string(v.Detail), attach)
	case v.State == core.Blocked:
		f.Add(core.Note, "state", detail, attach)
	case v.State == core.Waiting || v.State == core.Limited:
		f.Add(core.Note, "state", detail, "")
	}
}
