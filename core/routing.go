package core

import "strings"

// Routes maps a type of subagent, or "*", to a model.
type Routes map[string]string

// Inherit is the route that leaves a type of subagent alone.
const Inherit = "inherit"

// ModelFor is the model that a subagent must run on, or "". A plugin's goes by its own name too.
func (r Routes) ModelFor(subagent string) string {
	for _, wanted := range []string{subagent, subagent[strings.LastIndexByte(subagent, ':')+1:], "*"} {
		for name, model := range r {
			switch {
			case !strings.EqualFold(name, wanted):
			case model == Inherit:
				return ""
			default:
				return model
			}
		}
	}
	return ""
}

// ModelAliases are the names that stand for a family's newest model.
func ModelAliases() []string { return []string{"haiku", "sonnet", "opus", "fable"} }
