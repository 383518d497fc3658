package doctor

import (
	"context"
	"os/exec"
	"runtime"
	"slices"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/observe"
)

// defaultKind is the one that a new agent gets.
func defaultKind(w *observe.World) kind.Kind {
	return w.Kind(core.Agent{Spec: core.Spec{Kind: core.KindClaude}})
}

// Lacking says which of the programs that waterbear needs are not on the PATH.
func Lacking(w *observe.World) (findings []core.Finding) {
	if _, err := exec.LookPath("tmux"); err != nil {
		fix := "sudo apt install tmux"
		if runtime.GOOS == core.MacOS {
			fix = "brew install tmux"
		}
		findings = append(findings, core.Finding{Level: core.Problem, Check: "tmux", Text: "tmux is not installed", Fix: core.Text(fix)})
	}
	k := defaultKind(w)
	checks, ok := k.(kind.Checks)
	if _, err := exec.LookPath(k.Programs(core.Session{})[0]); err != nil && ok {
		findings = append(findings, checks.InstallHint())
	}
	return findings
}

func (c Checker) programs(ctx context.Context, f *core.Findings) {
	w := c.World
	agents := c.Records.Installed()
	for _, lacking := range Lacking(w) {
		if lacking.Check == "tmux" || len(agents) == 0 { // an agent's own program is checked with the agent
			f.List = append(f.List, lacking)
		}
	}
	c.tmux(ctx, f, agents)
	k := defaultKind(w)
	own := slices.DeleteFunc(slices.Clone(agents), func(a core.Agent) bool { return a.Spec.Kind != core.KindClaude })
	used := len(agents) == 0 || len(own) > 0
	checks, ok := k.(kind.Checks)
	if program, err := exec.LookPath(k.Programs(core.Session{})[0]); err == nil && used && ok {
		checks.CheckProgram(f, program, w.Version(ctx, program, w.Env), own, c.Snapshot)
	}
}

// tmux checks each server that has agents or, with none, the program on the PATH.
func (c Checker) tmux(ctx context.Context, f *core.Findings, agents []core.Agent) {
	var servers []core.Tmux
	for _, a := range agents {
		if !slices.Contains(servers, a.Spec.Tmux) && home.Exists(a.Spec.Tmux.Program) {
			servers = append(servers, a.Spec.Tmux)
		}
	}
	if program, err := exec.LookPath("tmux"); err == nil && len(servers) == 0 {
		servers = []core.Tmux{{Program: program}}
	}
	for _, t := range servers {
		client := c.World.Tmux(t)
		program, _ := client.Version(ctx)
		server, err := client.ServerVersion(ctx)
		core.CheckTmux(f, program, server, err)
	}
}
