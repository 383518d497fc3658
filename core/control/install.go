package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/install"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/store"
)

func (c *Control) from(req api.Installation) api.Installation {
	req.Cwd, _ = os.Getwd() // if it is gone, that matters only when it is the default folder
	req.Environ = c.Env
	return req
}

// Resolve works out an install, and changes nothing.
func (c *Control) Resolve(ctx context.Context, req api.Installation) (install.Resolution, error) {
	all, err := c.LoadAll()
	if err != nil {
		return install.Resolution{}, err
	}
	c.world().SetConfig(c.Settings())
	return install.Resolve(ctx, c.world(), all, c.from(req), self())
}

// Install creates or repairs an agent. One that is refused does not even start the guard.
func (c *Control) Install(ctx context.Context, req api.Installation) (api.Outcome, error) {
	if _, err := api.Status.Call(ctx, c.Guard(), api.None{}); err != nil {
		if _, err := c.Resolve(ctx, req); err != nil {
			return api.Outcome{}, err
		}
	}
	advice, err := c.Service().Ensure(ctx, c.Version, false)
	if err != nil {
		return api.Outcome{}, err
	}
	out, err := api.Install.Call(ctx, c.Guard(), c.from(req))
	out.Lines = slices.Insert(out.Lines, min(len(out.Lines), 1), advice...)
	return out, err
}

// DryInstall says what an install would do.
func (c *Control) DryInstall(ctx context.Context, req api.Installation) (api.Outcome, error) {
	r, err := c.Resolve(ctx, req)
	if err != nil {
		return api.Outcome{}, err
	}
	a := r.Agent
	out := api.Outcome{Name: a.Name, OK: true}
	if changes := r.Changes(); r.Old.ID == "" {
		out.Say(fmt.Sprintf("Would install %s in %s.", a.Name, a.Spec.Dir))
	} else if len(changes) > 0 {
		out.Say(fmt.Sprintf("Would update %s: %s.", a.Name, strings.Join(changes, ", ")))
	}
	for _, note := range r.Notes {
		out.Say(strings.Replace(note, "Saved ", "Would save ", 1))
	}
	if r.Bash.Label != "" {
		out.Say("Would unload the bash waterbear's job " + r.Bash.Label + ".")
	}
	out.Say(c.dryConverge(ctx, a, c.owner), "Nothing was changed.")
	return out, nil
}

// DryConverge says what converging would do.
func (c *Control) DryConverge(ctx context.Context, names []string) ([]api.Outcome, error) {
	agents, all, err := c.Select(names)
	outcomes := []api.Outcome{}
	for _, a := range agents {
		outcomes = append(outcomes, api.Outcome{Name: a.Name, OK: true, Lines: []string{c.dryConverge(ctx, a, all.Owner)}})
	}
	return outcomes, err
}

func (c *Control) dryConverge(ctx context.Context, a core.Agent, owner core.Owner) string {
	a.Run.Deaths = nil
	s := c.world().Look(ctx, a, owner, observe.Also{Lineage: true})
	drift := core.Drift(s.Agent, s.Observation)
	start := s.Step.Start
	switch {
	case s.Observation.CallerAlive:
		return fmt.Sprintf("Would end process %d once its turn is over, and resume conversation %s in tmux.", a.Todo.Handover.Caller.PID, s.Agent.Pin.ID)
	case s.Step.Do == core.Restore:
		return fmt.Sprintf("Would restore the transcript of conversation %s from waterbear's copy, and start %s on it.", s.Agent.Pin.ID, a.Name)
	case s.Step.Do == core.Launch && start.Resume:
		return fmt.Sprintf("Would start %s on conversation %s.", a.Name, start.Conversation)
	case s.Step.Do == core.Launch:
		return fmt.Sprintf("Would start %s on a FRESH conversation.", a.Name)
	case drift != "":
		return fmt.Sprintf("Would restart %s once it is idle: %s.", a.Name, drift)
	case s.Agent.Run.Body.Exists():
		return a.Name + " matches its record: nothing would be restarted."
	}
	return strings.TrimSuffix(fmt.Sprintf("Would not start %s now: it is %s. %s", a.Name, s.View.State, s.View.Detail), " ")
}

// Uninstall removes an agent and, with the last one, the service.
func (c *Control) Uninstall(ctx context.Context, r api.Removal) (api.Outcome, error) {
	all, err := c.LoadAll()
	if err != nil {
		return api.Outcome{}, err
	}
	a, err := all.Find(r.Name)
	if _, damaged := errors.AsType[store.Damage](err); err != nil && (!damaged || !r.Forget) {
		return api.Outcome{}, err
	} else if damaged {
		a.Name = r.Name
	} else if err := install.CheckRemoval(a, r, install.OriginOf(self(), all.Agents, c.Env)); err != nil {
		return api.Outcome{}, err
	}
	if r.DryRun {
		return api.Outcome{Name: r.Name, OK: true, Lines: install.DescribeRemoval(a, r)}, nil
	}
	out, err := Call(ctx, c, api.Uninstall, r)
	if err != nil {
		return out, err
	}
	stopped, err := c.Service().StopIf(ctx, func() bool {
		all, err := c.LoadAll()
		return err == nil && len(all.Installed())+len(all.Damaged) == 0
	})
	if stopped {
		out.Say("That was the last agent, so the guard has stopped and its service is removed.")
	}
	return out, err
}

// StartGuard starts the guard, or replaces the one that runs. Bodies are not touched.
func (c *Control) StartGuard(ctx context.Context) (api.Outcome, error) {
	advice, err := c.Service().Ensure(ctx, c.Version, true)
	if err != nil {
		return api.Outcome{}, err
	}
	health, err := api.Status.Call(ctx, c.Guard(), api.None{})
	line := fmt.Sprintf("The guard is running (pid %d, %s) and keeps %s.", health.PID, health.Service, core.Count(health.Agents, "agent"))
	return api.Outcome{OK: true, Lines: append([]string{line}, advice...)}, err
}
