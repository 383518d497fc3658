package install

import (
	"fmt"

	"waterbear/core"
	"waterbear/core/api"
)

// CheckRemoval keeps an agent from uninstalling itself by mistake.
func CheckRemoval(a core.Agent, r api.Removal, from Origin) error {
	if from.Body.ID == a.ID && !r.Self {
		return api.Fail(api.BadRequest, a.Name+" is the agent that this command runs in. If you mean it, add --self")
	}
	return nil
}

// DescribeRemoval says what an uninstall does, or would do.
func DescribeRemoval(a core.Agent, r api.Removal) []string {
	lines := []string{"Uninstalled " + a.Name + ": nothing will bring it back."}
	is := "is"
	are := "are"
	if r.DryRun {
		lines = []string{"Would uninstall " + a.Name + ". Nothing was changed."}
		is = "would be"
		are = "would be"
	}
	if b := a.Run.Body; b.Exists() && r.Stop {
		lines = append(lines, fmt.Sprintf("Its body (pid %d) %s ended.", b.PID(), is))
	} else if b.Exists() {
		lines = append(lines, fmt.Sprintf("Its body (pid %d) %s left running in tmux; --stop ends it.", b.PID(), is))
	}
	switch {
	case r.Forget && a.Pin.ID != "":
		lines = append(lines, fmt.Sprintf("Its record, history and copies %s removed. Claude Code's own transcript of %s stays.", are, a.Pin.ID))
	case r.Forget:
		lines = append(lines, fmt.Sprintf("Its record and history %s removed.", are))
	default:
		lines = append(lines, fmt.Sprintf("Its pin and settings %s kept. Bring it back with: waterbear install %s", are, a.Name))
	}
	return lines
}
