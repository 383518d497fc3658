package core

// Exchange follows one prompt to its answer, which is the last before anybody else speaks.
type Exchange struct {
	// Prompt is its number among the agent's prompts.
	Prompt int
	End    TurnEnd
	// Closed is set once another prompt has followed the answer.
	Closed bool
}

// Follow takes in the hooks of an observation that the record has yet to learn.
func (e *Exchange) Follow(a Agent, o Observation) {
	prompts := a.Run.Turn.Prompts
	for _, h := range o.Hooks {
		switch {
		case e.Closed || !a.Run.Body.believes(h, o.Traits):
		case h.Event == HookPrompt:
			prompts++
			e.Closed = e.End.Outcome != TurnUnknown && !h.Notice
		case h.EndsTurn() && prompts >= e.Prompt:
			e.End = h.turnEnd()
		}
	}
}
