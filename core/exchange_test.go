package core

import "testing"

func TestAnExchangeKeepsItsOwnAnswer(t *testing.T) {
	prompt := Hook{Event: HookPrompt}
	notice := Hook{Event: HookPrompt, Notice: true}
	stop := func(text string) Hook { return Hook{Event: HookStop, Text: text} }
	for name, c := range map[string]struct {
		hooks  []Hook
		text   string
		closed bool
	}{
		"an earlier turn ends":         {[]Hook{stop("old"), prompt}, "", false},
		"it is answered":               {[]Hook{prompt, stop("mine")}, "mine", false},
		"a ring joins the turn":        {[]Hook{prompt, prompt, stop("both")}, "both", false},
		"another turn follows":         {[]Hook{prompt, stop("mine"), prompt, stop("theirs")}, "mine", true},
		"a subagent reports back":      {[]Hook{prompt, stop("started"), notice, stop("finished")}, "finished", false},
		"a user's hook makes it go on": {[]Hook{prompt, stop("first"), stop("last")}, "last", false},
	} {
		e := Exchange{Prompt: 1}
		e.Follow(Agent{}, Observation{Traits: Traits{Hooks: true}, Hooks: c.hooks})
		if e.End.Text != c.text || e.Closed != c.closed {
			t.Errorf("%s: got %+v", name, e)
		}
	}
}
