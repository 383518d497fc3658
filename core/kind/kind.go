// Package kind holds what differs between agent programs: how to launch and resume one,
// how to learn its conversation, and how to read its state.
package kind

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"waterbear/core"
	"waterbear/core/machine/config"
	"waterbear/tmux"
)

// Kind is one agent program.
type Kind interface {
	Traits() core.Traits
	// Program is its usual name on the PATH.
	Program() string
	// Inherits reports whether a variable configures it.
	Inherits(variable string) bool
	// Launch gives the arguments after the program, and any variables of its own, for one launch.
	Launch(a core.Agent, s core.Start, h Hooks) ([]string, core.Env, error)
	// Stored says what the disk holds of the pinned conversation.
	Stored(a core.Agent) core.Stored
	// Report is what the body says of itself, given its screen if that has been read.
	Report(ctx context.Context, a core.Agent, s core.Screen) core.Report
	// Screen reads a captured pane.
	Screen(s tmux.Screen) core.Screen
}

// Hooks says how a body can call back.
type Hooks struct {
	Command []string
	// Status is the command for a status line.
	Status []string
	// Dir is where files for the launch may be written.
	Dir string
}

//go:embed builtin.toml
var builtinText []byte

var builtin = sync.OnceValue(func() map[string]config.Kind {
	c, err := config.Parse(builtinText)
	if err != nil {
		panic(err)
	}
	return c.Kinds
})

// Find returns a kind. One in config.toml replaces a shipped one of the same name.
func Find(name string, c config.Config) (Kind, error) {
	switch name {
	case core.KindClaude:
		return claudeCode{}, nil
	case core.KindCommand:
		return described{}, nil
	}
	for _, kinds := range []map[string]config.Kind{c.Kinds, builtin()} {
		if k, ok := kinds[name]; ok {
			return described{k}, nil
		}
	}
	return described{}, fmt.Errorf("there is no kind %q; use one of %s, or define it in config.toml", name, strings.Join(Names(c), ", "))
}

// Names lists the kinds.
func Names(c config.Config) []string {
	names := slices.AppendSeq(slices.AppendSeq([]string{core.KindClaude, core.KindCommand}, maps.Keys(builtin())), maps.Keys(c.Kinds))
	slices.Sort(names)
	return slices.Compact(names)
}
