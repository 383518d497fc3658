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
	"waterbear/core/archive/backup"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
	"waterbear/systemd"
)

// Level says how much a finding matters.
type Level string

// Only a Problem makes `doctor` fail.
const (
	Fine    Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Finding is the result of one check.
type Finding struct {
	Level Level     `json:"level"`
	Agent core.Text `json:"agent"`
	Check string    `json:"check"`
	Text  string    `json:"text"`
	Fix   core.Text `json:"fix"`
}

// Patient is what is examined.
type Patient struct {
	World    *observe.World
	Service  service.Service
	Records  store.Records
	Snapshot core.Snapshot
	// Config is what is wrong with config.toml, if anything.
	Config error
}

type chart struct {
	findings []Finding
	agent    string
}

func (c *chart) add(level Level, check, text, fix string) {
	c.findings = append(c.findings, Finding{level, core.Text(c.agent), check, core.Line(text), core.Text(core.Line(fix))})
}

// Examine checks the machine and the named agents, or all of them.
func Examine(ctx context.Context, p Patient, names []string) []Finding {
	c := &chart{}
	p.programs(ctx, c)
	p.guard(ctx, c)
	p.settings(c)
	wanted := func(name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	agents := slices.DeleteFunc(p.Records.Installed(), func(a core.Agent) bool { return !wanted(a.Name) })
	for _, sight := range p.World.LookAll(ctx, agents, p.Records, observe.Also{Lineage: true}) {
		c.agent = sight.Agent.Name
		p.agent(c, sight)
	}
	for _, d := range p.Records.Damaged {
		c.agent = d.Name
		if wanted(d.Name) {
			c.add(Problem, "record", fmt.Sprintf("its record is damaged: %v", d.Cause), "repair "+d.Path+", or run: waterbear uninstall "+d.Name+" --forget")
		}
	}
	for _, job := range Unclaimed(p.World.Store) {
		c.agent = job.Name
		if wanted(job.Name) {
			c.add(Note, "bash", "the bash waterbear keeps this agent", "take it over with: waterbear install "+job.Name)
		}
	}
	return c.findings
}

// Unclaimed lists the bash waterbear's agents that have not been taken over.
func Unclaimed(s store.Store) []bashwb.Job {
	return slices.DeleteFunc(bashwb.Find(s.User), func(job bashwb.Job) bool {
		_, err := s.Load(job.Name)
		return err == nil && job.Label == ""
	})
}

// Lacking says which of the programs that waterbear needs are not on the PATH.
func Lacking() (findings []Finding) {
	if _, err := exec.LookPath("tmux"); err != nil {
		fix := "sudo apt install tmux"
		if runtime.GOOS == "darwin" {
			fix = "brew install tmux"
		}
		findings = append(findings, Finding{Level: Problem, Check: "tmux", Text: "tmux is not installed", Fix: core.Text(fix)})
	}
	if _, err := exec.LookPath("claude"); err != nil {
		findings = append(findings, Finding{Level: Problem, Check: "claude", Text: "Claude Code is not on your PATH", Fix: "npm install -g @anthropic-ai/claude-code"})
	}
	return findings
}

// The oldest releases that have what waterbear relies on.
const (
	oldestTmux   = "3.2.0"
	oldestClaude = "2.1.240"
)

func (p Patient) programs(ctx context.Context, c *chart) {
	w := p.World
	agents := p.Records.Installed()
	usesClaude := len(agents) == 0 || slices.ContainsFunc(agents, func(a core.Agent) bool { return a.Spec.Kind == core.KindClaude })
	for _, f := range Lacking() {
		if f.Check == "tmux" || len(agents) == 0 { // an agent's own program is checked with the agent
			c.findings = append(c.findings, f)
		}
	}
	if program, err := exec.LookPath("tmux"); err == nil {
		version, _ := w.Tmux(core.Tmux{Program: program}).Version(ctx)
		if core.Older(strings.TrimRight(version, "abcdefgh")+".0", oldestTmux) {
			c.add(Problem, "tmux", "tmux "+version+" is too old", "install tmux 3.2 or later")
		} else {
			c.add(Fine, "tmux", "tmux "+version, "")
		}
	}
	program, err := exec.LookPath("claude")
	if err != nil || !usesClaude {
		return
	}
	switch version := w.Version(ctx, program, w.Env); {
	case version == "":
		c.add(Problem, "claude", program+" does not run", "install Claude Code again")
	case core.Older(version, oldestClaude):
		c.add(Problem, "claude", "Claude Code "+version+" is too old to report its state", "claude update")
	default:
		c.add(Fine, "claude", "Claude Code "+version, "")
	}
	env := w.Env
	if len(agents) > 0 {
		env = claude.Environ(agents[0])
	}
	switch {
	case p.Snapshot.Tally(func(s core.State) bool { return s == core.NeedsLogin }) > 0:
		c.add(Problem, "login", "the login has expired", "run claude, and then /login")
	case claude.HasKey(env):
		c.add(Fine, "login", "a key or token from the environment is used", "")
	case claude.HasAccount(env):
		c.add(Fine, "login", "Claude Code has an account", "")
	default:
		c.add(Note, "login", "Claude Code has no login on record", "run claude, and then /login")
	}
}

func (p Patient) guard(ctx context.Context, c *chart) {
	g := p.Snapshot.Guard
	manager := p.Service.Manager(g.Service)
	unit, isSystemd := manager.(systemd.Unit)
	switch {
	case !g.Running && len(p.Records.Installed()) == 0:
		c.add(Fine, "guard", "there is no agent yet, so no guard runs", "")
	case !g.Running:
		c.add(Problem, "guard", "the guard is not running, so nothing is brought back", "waterbear guard start")
	case g.Service == core.ServiceEmbedded:
		c.add(Note, "guard", fmt.Sprintf("the guard runs (pid %d) without a service manager, and does not survive a reboot", g.PID), "after a reboot, run: waterbear guard start")
	case !manager.Installed():
		c.add(Problem, "guard", "the guard runs, but its service has been removed", "waterbear guard start")
	case isSystemd && !unit.Unattended(ctx):
		c.add(Problem, "linger", "linger is off, so agents end at logout and do not start at boot", unit.LingerCommand())
	default:
		c.add(Fine, "guard", fmt.Sprintf("the guard runs under %s (pid %d)", g.Service, g.PID), "")
	}
	problems := slices.Clone(g.Problems)
	if p.Config != nil && !g.Running {
		problems = append(problems, p.Config.Error())
	}
	if alarm := (backup.Repo{Home: p.World.Store.Home, Claude: claude.DirOf(p.World.Env)}).Alarm(); alarm != "" && !slices.Contains(problems, alarm) {
		problems = append(problems, alarm)
	}
	for _, problem := range problems {
		c.add(Problem, "machine", problem, "")
	}
}

// settings checks what config.toml refers to.
func (p Patient) settings(c *chart) {
	settings := p.World.Config()
	fix := "correct " + p.World.Store.Config
	for _, command := range [][]string{settings.Notify.Command, settings.Journal.Command} {
		if len(command) == 0 {
			continue
		}
		if _, err := exec.LookPath(command[0]); err != nil {
			c.add(Problem, "config", "the program "+command[0]+" was not found", fix)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Budget.Agents)) {
		if _, err := p.Records.Find(name); err != nil {
			c.add(Note, "config", "there is a budget for "+name+", which is no agent", fix)
		}
	}
}
