package core

import (
	"fmt"
	"slices"
	"strings"
)

func (n Needs) ofProvider(name string) bool {
	return slices.ContainsFunc(n.Provider, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (n Needs) covers(name string) bool { return n.ofProvider(name) || slices.Contains(n.Named, name) }

// Unset lists the variables that settings require and an environment lacks.
func (n Needs) Unset(env Env) []string {
	return slices.DeleteFunc(slices.Clone(n.Required), func(name string) bool {
		_, set := env.Lookup(name)
		return set
	})
}

// companions saves the variables without which the rest of the environment would be half of a set-up.
func (r *resolver) companions() error {
	s := &r.Agent.Spec
	sessions, ok := r.kind.(SessionKind)
	if !ok {
		r.nameSecrets()
		return nil
	}
	needs := sessions.Needs(r.Agent)
	users := r.usersEnviron().Without(r.req.Unset...)
	refreshes := r.f.Origin.Actor.Person && !r.req.Edit
	if r.IsNew() || refreshes {
		// A provider's credentials are replaced together: an old key would win over a new profile.
		if slices.ContainsFunc(users, func(v Var) bool { return needs.ofProvider(v.Name) && namesAccount(v) }) {
			s.Inherited = s.Inherited.Filter(func(name string) bool { return !needs.ofProvider(name) })
		}
		s.Inherited = s.Inherited.With(users.Filter(needs.covers)...)
	}
	r.nameSecrets()
	saved := s.Inherited.Filter(needs.covers)
	if !slices.Equal(saved, r.Old.Spec.Inherited.Filter(needs.covers)) {
		r.Outdates = true
		r.noteNames("Saved for its provider and MCP servers: %s.", saved.Names())
	}
	r.noteNames("Its MCP settings name %s, which is not set here. Add it with: --env NAME=VALUE", needs.Unset(s.Environ()))
	if r.IsNew() {
		r.noteNames("Left out of its environment: %s. Add one with: --env NAME", r.leftOut(users))
	}
	r.Notes = append(r.Notes, sessions.Advice(r.Secrets)...)
	if why := sessions.NoHooks(r.Agent); why != "" {
		r.note("Note: " + NoHooksWarning(why) + ".")
	}
	return nil
}

func namesAccount(v Var) bool {
	return v.Secret() || strings.HasSuffix(v.Name, "_PROFILE") || strings.HasSuffix(v.Name, "_CREDENTIALS")
}

func (r *resolver) noteNames(format string, names []string) {
	if len(names) > 0 {
		r.note(fmt.Sprintf(format, Excerpt(strings.Join(names, ", "), 300)))
	}
}

// leftOut names the user's credentials that the agent does not get. Those of the calling session are not the user's.
func (r *resolver) leftOut(users Env) (names []string) {
	env := r.Agent.Spec.Environ()
	for _, v := range users {
		if _, kept := env.Lookup(v.Name); !kept && v.Secret() && !strings.HasPrefix(v.Name, "CLAUDE_") {
			names = append(names, v.Name)
		}
	}
	return names
}

func (r *resolver) nameSecrets() {
	before := r.Old.Spec.Environ()
	for _, v := range r.Agent.Spec.Environ() {
		if v.Secret() && before.Get(v.Name) != v.Value {
			r.Secrets = append(r.Secrets, v.Name)
		}
	}
}
