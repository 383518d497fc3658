package core

import "testing"

func TestASubagentsOwnRouteWins(t *testing.T) {
	routes := Routes{"explore": "haiku", "Plan": Inherit, "reviewer": "opus", "*": "sonnet"}
	for subagent, want := range map[string]string{"Explore": "haiku", "Plan": "", "tools:reviewer": "opus", "general-purpose": "sonnet"} {
		if got := routes.ModelFor(subagent); got != want {
			t.Errorf("%s: got %q", subagent, got)
		}
	}
}
