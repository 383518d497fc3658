package claudecode

import (
	"waterbear/core"
	"waterbear/core/kind/claude"
)

// teammateCommand names the program that Claude Code runs in a teammate's pane, in place of itself.
const teammateCommand = "CLAUDE_CODE_TEAMMATE_COMMAND"

// TeammateEnviron is a teammate's environment. Its pane has tmux's, and the little that the lead
// passes on. It gets the lead's own instead of any other credentials.
func TeammateEnviron(pane, lead core.Env) core.Env {
	var foreign []string
	for _, v := range pane {
		if claude.Configures(v.Name) && v.Secret() {
			foreign = append(foreign, v.Name)
		}
	}
	return pane.Without(foreign...).With(lead...).With(core.Var{Name: core.TeammateVariable, Value: "1"})
}
