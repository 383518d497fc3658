package core

import "fmt"

// Removal says how much of an agent to remove.
type Removal struct {
	Name               string
	Stop, Forget, Self bool
	DryRun             bool `json:",omitzero"`
}

// Lines says what an uninstall does, or would do.
func (r Removal) Lines(a Agent) []string {
	first := "Uninstalled " + a.Name + ": nothing will bring it back."
	is := "is"
	are := "are"
	if r.DryRun {
		first = "Would uninstall " + a.Name + ". Nothing was changed."
		is = "would be"
		are = "would be"
	}
	lines := []string{first}
	if b := a.Run.Body; b.Exists() && r.Stop {
		lines = append(lines, fmt.Sprintf("Its body (pid %d) %s ended.", b.PID(), is))
	} else if b.Exists() {
		lines = append(lines, fmt.Sprintf("Its body (pid %d) %s left running in tmux; --stop ends it.", b.PID(), is))
	}
	switch {
	case r.Forget && a.Pin.ID != "":
		return append(lines, fmt.Sprintf("Its record, history and copies %s removed. Claude Code's own transcript of %s stays.", are, a.Pin.ID))
	case r.Forget:
		return append(lines, fmt.Sprintf("Its record and history %s removed.", are))
	}
	return append(lines, fmt.Sprintf("Its pin and settings %s kept. Bring it back with: waterbear install %s", are, a.Name))
}
