package doctor

import (
	"context"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/observe"
)

// oldestTmux is the first release that has what waterbear relies on.
const oldestTmux = "3.2.0"

// defaultKind is the one that a new agent gets.
func defaultKind(w *observe.World) kind.Kind {
	return w.Kind(core.Agent{Spec: core.Spec{Kind: core.KindClaude}})
}

// Lacking says which of the programs that waterbear needs are not on the PATH.
func Lacking(w *observe.World) (findings []core.Finding) {
	if _, err := exec.LookPath("tmux"); err != nil {
		fix := "sudo apt install tmux"
		if runtime.GOOS == "darwin" {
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
	if program, err := exec.LookPath("tmux"); err == nil {
		version, _ := w.Tmux(core.Tmux{Program: program}).Version(ctx)
		if core.Older(strings.TrimRight(version, "abcdefgh")+".0", oldestTmux) {
			f.Add(core.Problem, "tmux", "tmux "+version+" is too old", "install tmux 3.2 or later")
		} else {
			f.Add(core.Fine, "tmux", "tmux "+version, "")
		}
	}
	k := defaultKind(w)
	own := slices.DeleteFunc(slices.Clone(agents), func(a core.Agent) bool { return a.Spec.Kind != core.KindClaude })
	used := len(agents) == 0 || len(own) > 0
	checks, ok := k.(kind.Checks)
	if program, err := exec.LookPath(k.Programs(core.Session{})[0]); err == nil && used && ok {
		checks.CheckProgram(f, program, w.Version(ctx, program, w.Env), own, c.Snapshot)
	}
}
