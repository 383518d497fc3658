package core

// Recovery is what `restore` does for one agent.
type Recovery int

// A file is not swapped under a running body, which still remembers everything. That is restarted
// once idle, and the plan does the rest.
const (
	RecoverNothing Recovery = iota
	RecoverNow
	RecoverAtRestart
	RecoverUnsafe
)

// PlanRecovery decides it. lacks means that our copy has rows that the transcript has lost.
func PlanRecovery(s Sight, lacks bool) Recovery {
	switch {
	case !lacks:
		return RecoverNothing
	case s.Agent.Run.Body.Exists():
		return RecoverAtRestart
	case s.Observation.Presence == Doubtful:
		return RecoverUnsafe
	}
	return RecoverNow
}

// Words tells a person of it.
func (r Recovery) Words(s Sight) string {
	name := s.Agent.Name
	switch r {
	case RecoverNow:
		return "Restored the transcript of " + name + "."
	case RecoverAtRestart:
		return name + "'s transcript is put back as it restarts."
	case RecoverUnsafe:
		return "nothing was restored, since " + name + " may be running: " + s.Observation.Doubt
	}
	return "The transcript of " + name + " is whole."
}
