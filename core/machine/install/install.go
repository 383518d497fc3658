// Package install works out the record that an install asks for, or why it is refused.
// It changes nothing, so the guard, --dry-run and --print-config all go through it.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/observe"
	"waterbear/core/machine/store"
)

// Resolution is what an install would store and do.
type Resolution struct {
	Agent core.Agent
	// Old is the record before, which has no ID for a new agent.
	Old core.Agent
	// Caller is the session, not a body, that holds the conversation and asked for this.
	Caller core.Session
	// Self is set when the request comes from the agent's own body.
	Self bool
	// Bash is the bash waterbear's job that this replaces, if it has a Name.
	Bash  bashwb.Job
	Notes []string
}

// resolver carries one request through the steps of Resolve.
type resolver struct {
	Resolution
	req    api.Installation
	world  *observe.World
	all    store.Records
	origin Origin
	kind   kind.Kind
	// env is the requester's own environment, without what it merely inherited from a body.
	env core.Env
}

// Resolve applies a request to the stored records. Each value comes from the flag, else
// CLAUDE_RC_*, else the record, else the default.
func Resolve(ctx context.Context, w *observe.World, all store.Records, req api.Installation, peer api.Peer) (Resolution, error) {
	r := resolver{req: req, world: w, all: all, origin: OriginOf(peer, all.Agents, req.Environ)}
	for _, step := range []func(context.Context) error{
		r.findCaller, r.name, r.record, r.variables, r.settings, r.environment, r.conversation, r.command, r.server, r.check,
	} {
		if err := step(ctx); err != nil {
			return Resolution{}, err
		}
	}
	return r.Resolution, nil
}

func (r *resolver) note(line string) { r.Notes = append(r.Notes, line) }

func (r *resolver) isNew() bool { return r.Old.ID == "" }

// defaultName is the bash waterbear's.
const defaultName = "claude"

func (r *resolver) name(ctx context.Context) error {
	r.env = r.ownVariables(ctx)
	r.Agent.Name = cmp.Or(r.req.Name, r.env.Get(prefix+"NAME"), r.origin.Body.Name, r.all.Owner(r.Caller.Conversation), defaultName)
	return core.CheckName(r.Agent.Name)
}

func (r *resolver) record(context.Context) error {
	name := r.Agent.Name
	old, err := r.all.Find(name)
	if err == nil {
		r.Old = old
		r.Agent = old.Clone()
		r.Self = old.ID == r.origin.Body.ID
		return nil
	}
	if !errors.Is(err, store.ErrNoAgent) || r.req.Edit {
		return err
	}
	r.Agent = core.Agent{ID: uuid.NewString(), Name: name, Spec: core.Spec{Kind: core.KindClaude}}
	for _, job := range bashwb.Find(r.world.Store.User) {
		if job.Name == name {
			r.Bash = job
		}
	}
	if r.Bash.Unreadable != nil {
		r.note(fmt.Sprintf("The bash waterbear's settings were not taken over: %v", r.Bash.Unreadable))
	}
	return CheckFree(r.all, name, "")
}

// CheckFree refuses a name that another agent has. macOS's file system ignores case.
func CheckFree(all store.Records, name, except string) error {
	for _, a := range all.Agents {
		switch {
		case !strings.EqualFold(a.Name, name) || a.ID == except:
		case a.Installed():
			return fmt.Errorf("there is already an agent named %s", a.Name)
		default:
			return fmt.Errorf("an uninstalled agent named %s still keeps its pin. Remove it with: waterbear uninstall %[1]s --forget", a.Name)
		}
	}
	for _, d := range all.Damaged {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	return nil
}

// Changes names the settings that the install alters.
func (r Resolution) Changes() (changed []string) {
	a := r.Old.Spec
	b := r.Agent.Spec
	for _, c := range []struct {
		name string
		same bool
	}{
		{"title", a.Title == b.Title}, {"folder", a.Dir == b.Dir}, {"program", a.Program == b.Program},
		{"arguments", slices.Equal(a.Args, b.Args)}, {"permission mode", a.Mode == b.Mode},
		{"wake", a.Wake == b.Wake}, {"resume wake", a.ResumeWake == b.ResumeWake}, {"doorbell", a.Doorbell == b.Doorbell},
		{"resume", a.NoResume == b.NoResume}, {"chain", a.NoChain == b.NoChain}, {"network check", a.Network == b.Network},
		{"environment", slices.Equal(a.Environ(), b.Environ())}, {"conversation", r.Old.Pin.ID == r.Agent.Pin.ID},
	} {
		if !c.same {
			changed = append(changed, c.name)
		}
	}
	return changed
}

// Apply puts the resolution into the agent's current record, which may have learned more since.
func (r Resolution) Apply(a *core.Agent) {
	next := r.Agent
	if a.Spec.Dir != r.Old.Spec.Dir && next.Spec.Dir == r.Old.Spec.Dir {
		next.Spec.Dir = a.Spec.Dir
	}
	a.Spec = next.Spec
	if next.Run.Account != r.Old.Run.Account {
		a.Run.Account = next.Run.Account
	}
	if next.Pin.ID != r.Old.Pin.ID {
		a.MovePin(next.Pin.ID, next.Pin.Why, next.Pin.Since)
		a.Pin = next.Pin
	}
	if next.Todo.Handover != r.Old.Todo.Handover {
		a.Todo.Handover = next.Todo.Handover
	}
	a.Todo.Mode = next.Todo.Mode
	a.Todo.Resume = next.Todo.Resume
	a.Todo.Parting = next.Todo.Parting
	a.Want = next.Want
	if a.Want == core.WantRunning {
		a.Ask()
	}
}
