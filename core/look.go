package core

// Observer gathers the facts about one agent, and keeps its record.
type Observer interface {
	Record() Agent
	Observe(Also) Observation
	// Learn folds an observation into the record.
	Learn(Observation)
	// MayStart reports whether it is this agent's turn, among those that need a body.
	MayStart(login string) bool
}

// Look observes and learns until the facts fit the record, and plans the next step. The guard
// carries that out; a dry run only prints it.
func Look(ob Observer, also Also) (Observation, Step) {
	const mostLooks = 16
	var o Observation
	for range mostLooks {
		before := basisOf(ob.Record())
		tip := o.Tip
		o = ob.Observe(also)
		ob.Learn(o)
		if o.Tip.From == "" {
			o.Tip = tip
		}
		also.Lineage = false
		also.Pulse = false
		a := ob.Record()
		if basisOf(a) != before {
			continue
		}
		step := Plan(a, o)
		if step.NeedsScreen && !also.Screen {
			also.Screen = true
			continue
		}
		// A body that died alone is revived at once, whoever else is starting.
		if step.Do == StartBody && !a.Run.Last.InPlace && !ob.MayStart(o.LoginName) {
			o.Queued = true
			step = Plan(a, o)
		}
		return o, step
	}
	return o, Unsettled()
}

// basis is the part of a record that an observation is taken against. When learning changes
// it, the observation is out of date, and must be taken again before anything is planned.
type basis struct {
	pin, transcript, account, dir, program, token, own, foreign string
	pid                                                         int
}

func basisOf(a Agent) basis {
	b := basis{pin: a.Pin.ID, transcript: a.Pin.Transcript, account: a.Run.Account, dir: a.Spec.Dir, program: a.Spec.Program,
		token: a.Run.Body.Token, pid: a.Run.Body.PID()}
	if s := a.Run.Sync; s.Foreign != "" {
		b.own = s.Own
		b.foreign = s.Foreign
	}
	return b
}
