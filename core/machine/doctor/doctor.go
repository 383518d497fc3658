// Package doctor checks the machine and every agent, and names the fix for what it finds.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/notify"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
	"waterbear/launchd"
	"waterbear/systemd"
)

// Checker has what is checked.
type Checker struct {
	World   *observe.World
	Service service.Service
	Records core.Records
	// Snapshot is this machine, and Hosts has the others too.
	Snapshot, Hosts core.Snapshot
	// Config is what is wrong with config.toml, and Deletion tells of a mass deletion.
	Config   error
	Deletion string
}

// Check checks the machine and the named agents, or all of them.
func (c Checker) Check(ctx context.Context, names []string) []core.Finding {
	f := &core.Findings{}
	c.programs(ctx, f)
	c.guard(ctx, f)
	c.settings(f)
	if runtime.GOOS == core.MacOS {
		c.mac().Check(f)
	}
	c.hosts(f)
	wanted := func(name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	agents := slices.DeleteFunc(c.Records.Installed(), func(a core.Agent) bool { return !wanted(a.Name) })
	for _, look := range c.World.LookAll(ctx, agents, c.Records, core.Also{Lineage: true, Pulse: true}) {
		f.Agent = look.Agent.Name
		c.agent(f, look)
	}
	for _, d := range c.Records.Damaged {
		f.Agent = d.Name
		if wanted(d.Name) {
			f.Add(core.Problem, "record", fmt.Sprintf("its record is damaged: %v", d.Cause), "repair "+d.Path+", or run: waterbear uninstall "+d.Name+" --forget")
		}
	}
	for _, job := range Unclaimed(c.World.Store) {
		f.Agent = job.Name
		if wanted(job.Name) {
			f.Add(core.Note, "bash", "the bash waterbear keeps this agent", "take it over with: waterbear install "+job.Name)
		}
	}
	return f.List
}

// Unclaimed lists the bash waterbear's agents that have not been taken over.
func Unclaimed(s store.Store) []core.BashJob {
	return slices.DeleteFunc(bashwb.Find(s.User), func(job core.BashJob) bool {
		_, err := s.Load(job.Name)
		return err == nil && job.Label == ""
	})
}

func (c Checker) guard(ctx context.Context, f *core.Findings) {
	g := c.Snapshot.Guard
	manager := c.Service.Manager(g.Service)
	unit, isSystemd := manager.(systemd.Unit)
	switch {
	case g.Service == core.ServiceLaunchd && manager.Installed() && !manager.Unattended(ctx):
		f.Add(core.Problem, "guard", "the guard is switched off in macOS, so nothing comes back after a reboot", launchd.SwitchedOff)
	case !g.Running && len(c.Records.Installed()) == 0:
		f.Add(core.Fine, "guard", "there is no agent yet, so no guard runs", "")
	case !g.Running:
		f.Add(core.Problem, "guard", "the guard is not running, so nothing is brought back", "waterbear guard start")
	case g.Service == core.ServiceEmbedded:
		f.Add(core.Note, "guard", fmt.Sprintf("the guard runs (pid %d) without a service manager, and does not survive a reboot", g.PID), "after a reboot, run: waterbear guard start")
	case !manager.Installed():
		f.Add(core.Problem, "guard", "the guard runs, but its service has been removed", "waterbear guard start")
	case isSystemd && !unit.Unattended(ctx):
		f.Add(core.Problem, "linger", "linger is off, so agents end at logout and do not start at boot", unit.LingerCommand())
	default:
		f.Add(core.Fine, "guard", fmt.Sprintf("the guard runs under %s (pid %d)", g.Service, g.PID), "")
	}
	problems := slices.Clone(g.Problems)
	if c.Config != nil && !slices.ContainsFunc(problems, func(p string) bool { return strings.HasPrefix(p, c.Config.Error()) }) {
		problems = append(problems, c.Config.Error())
	}
	if c.Deletion != "" && !slices.Contains(problems, c.Deletion) {
		problems = append(problems, c.Deletion)
	}
	for _, problem := range problems {
		f.Add(core.Problem, "machine", problem, "")
	}
}

// settings checks what config.toml refers to.
func (c Checker) settings(f *core.Findings) {
	settings := c.World.Config()
	fix := "correct " + c.World.Store.Config
	for _, command := range [][]string{settings.Notify.Command, settings.Journal.Command} {
		if len(command) == 0 {
			continue
		}
		if _, err := exec.LookPath(command[0]); err != nil {
			f.Add(core.Problem, "config", "the program "+command[0]+" was not found", fix)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Budget.Agents)) {
		if _, err := c.Records.Find(name); err != nil {
			f.Add(core.Note, "config", "there is a budget for "+name+", which is no agent", fix)
		}
	}
}

func (c Checker) mac() core.Mac {
	settings := c.World.Config()
	return core.Mac{
		Release: proc.Release(), Launchd: c.Snapshot.Guard.Service == core.ServiceLaunchd, SharedTmux: settings.TmuxSocket == "",
		Notifies: settings.Notify.Desktop, MayNotify: notify.ScriptEditorKnown(c.World.Store.User),
	}
}

func (c Checker) hosts(f *core.Findings) {
	for _, h := range c.Hosts.Hosts {
		problems := h.Problems(c.Hosts.Keeps(h.Name))
		for _, problem := range problems {
			f.Add(core.Problem, "host", problem, "")
		}
		if h.SameAs != "" {
			f.Add(core.Note, "host", h.Name+" is the same machine as "+string(h.SameAs), "waterbear host remove "+h.Name)
		} else if h.Linked && len(problems) == 0 {
			f.Add(core.Fine, "host", h.Name+" is linked", "")
		}
	}
}
