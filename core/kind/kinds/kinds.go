// Package kinds finds a kind of agent by its name.
package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/kind/claudecode"
	"waterbear/core/kind/described"
	"waterbear/core/machine/config"
	"waterbear/core/machine/store"
)

// Set is one user's kinds.
type Set struct{ claude *claudecode.Kind }

// New makes the kinds for a user.
func New(s store.Store, env core.Env) Set { return Set{claudecode.New(s, env)} }

// Sessions is the kind whose sessions a request can come from, and that a person can persist.
func (s Set) Sessions() kind.Sessions { return s.claude }

// Find returns a kind. One in config.toml replaces a shipped one of the same name. With an
// error it returns that of a plain command, so that a body can still be observed.
func (s Set) Find(name string, c config.Config) (kind.Kind, error) {
	switch name {
	case core.KindClaude:
		return s.claude, nil
	case core.KindCommand:
		return described.Command(), nil
	}
	for _, definitions := range []map[string]config.Kind{c.Kinds, described.Shipped()} {
		if definition, ok := definitions[name]; ok {
			return described.New(definition), nil
		}
	}
	return described.Command(), fmt.Errorf("there is no kind %q; use one of %s, or define it in config.toml", name, strings.Join(Names(c), ", "))
}

// Names lists the kinds.
func Names(c config.Config) []string {
	names := []string{core.KindClaude, core.KindCommand}
	names = slices.AppendSeq(names, maps.Keys(described.Shipped()))
	names = slices.AppendSeq(names, maps.Keys(c.Kinds))
	slices.Sort(names)
	return slices.Compact(names)
}
