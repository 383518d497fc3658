// Package described is the kinds that are data: those in config.toml, the shipped ones, and any plain command.
package described

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"waterbear/core/kind"
	"waterbear/core/kind/prompt"

	"waterbear/core"
	"waterbear/core/kind/screen"
	"waterbear/core/machine/config"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// Kind is a program as its definition describes it.
type Kind struct{ def config.Kind }

// New returns the kind of a definition.
func New(def config.Kind) Kind { return Kind{def} }

// Command is `--kind command`, which has no definition.
func Command() Kind { return Kind{} }

//go:embed builtin.toml
var shippedText []byte

// Shipped returns the definitions that come with waterbear.
var Shipped = sync.OnceValue(func() map[string]config.Kind {
	c, err := config.Parse(shippedText)
	if err != nil {
		panic(err)
	}
	return c.Kinds
})

// Traits implements kind.Kind.
func (k Kind) Traits() core.Traits {
	d := k.def
	return core.Traits{
		Resumes: len(d.Resume) > 0, Mints: d.IDFrom.Name == config.IDMint, Wakes: len(d.Wake) > 0,
		Remembers: d.Remembers, Shell: d.Program == "", Polled: d.Working.Set() || d.Blocked.Set() || d.Idle.Set(),
	}
}

// Programs implements kind.Kind.
func (k Kind) Programs(core.Session) []string { return []string{k.def.Program} }

// CommandOf implements kind.Kind.
func (Kind) CommandOf(text string) core.Command { return prompt.CommandOf(text) }

// Keys implements kind.Kind.
func (Kind) Keys(core.Agent) core.ComposerKeys { return core.ComposerKeys{Submit: "\r"} }

// Text implements kind.Kind.
func (k Kind) Text(message string, command bool) string {
	if k.Traits().Shell {
		return message
	}
	return prompt.Text(message, command)
}

// Inherits implements kind.Kind.
func (k Kind) Inherits(variable string, _ bool) bool {
	return variable == k.def.HomeVariable || slices.ContainsFunc(k.def.Env, func(glob string) bool {
		matched, _ := path.Match(glob, variable)
		return matched
	})
}

// Launch implements kind.Kind.
func (k Kind) Launch(a core.Agent, s core.Start, h kind.Callbacks) (args []string, env core.Env, err error) {
	own := k.def.Launch
	helper := filepath.Join(h.Dir, "helper.js")
	if s.Resume {
		own = k.def.Resume
	}
	fill := func(words []string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.NewReplacer("{id}", s.Conversation, "{title}", a.Spec.Title, "{wake}", s.Prompt, "{helper}", helper).Replace(word))
		}
		return filled
	}
	given := a.Spec.Args
	if s.WithoutFlags {
		_, given = k.splitArgs(given)
	}
	args = append(fill(own), given...)
	if s.Prompt != "" {
		args = append(args, fill(k.def.Wake)...)
	}
	if k.def.Helper != "" {
		err = home.Refresh(helper, []byte(k.def.Helper))
	}
	for _, v := range core.ParseEnv(fill(k.def.Set)) {
		env = env.With(core.Var{Name: v.Name, Value: addedTo(a.Spec.Environ().Get(v.Name), v.Value)})
	}
	if k.Traits().Shell && s.Conversation != "" {
		env = env.With(core.Var{Name: core.IDVariable, Value: s.Conversation})
	}
	return args, env, err
}

// Stored implements kind.Kind.
func (k Kind) Stored(a core.Agent) core.Stored {
	if k.def.Stored == "" || a.Pin.ID == "" {
		return core.Unchecked
	}
	env := a.Spec.Environ()
	root := cmp.Or(env.Get(k.def.HomeVariable), filepath.Join(env.Get("HOME"), k.def.Home))
	glob := strings.NewReplacer("{id}", a.Pin.ID, "{id8}", a.Pin.ID[:min(len(a.Pin.ID), 8)]).Replace(k.def.Stored)
	if found, _ := fs.Glob(os.DirFS(root), glob); len(found) > 0 {
		return core.Resumable
	}
	return core.NotStored
}

// Report implements kind.Kind.
func (k Kind) Report(ctx context.Context, a core.Agent, s core.Screen) core.Report {
	r := core.Report{State: s.State, Conversation: s.Conversation}
	if s.State == core.Blocked {
		r.Detail = "a dialog is open"
	}
	if k.def.IDFrom.Name == config.IDOpenFile && s.Read {
		// A conversation that is open but not yet stored could not be resumed.
		pinned := a.Pin.ID
		a.Pin.ID = k.openConversation(ctx, a.Run.Body.Process.PID)
		if a.Pin.ID == pinned || k.Stored(a) != core.NotStored {
			r.Conversation = a.Pin.ID
		}
	}
	return r
}

// openConversation names the conversation file that the body wrote to last. The body's
// children count, since a package's launcher is often a script around the real program.
func (k Kind) openConversation(ctx context.Context, pid int) (id string) {
	var newest time.Time
	for _, p := range append(proc.Children(pid), pid) {
		for _, file := range proc.OpenFiles(ctx, p) {
			found, ok := k.def.IDPattern.Last(file)
			if !ok {
				continue
			}
			if info, err := os.Stat(file); err == nil && info.ModTime().After(newest) && k.hasHeader(file) {
				id = found
				newest = info.ModTime()
			}
		}
	}
	return id
}

func (k Kind) hasHeader(file string) bool {
	if !k.def.IDHeader.Set() {
		return true
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 4096))
	return k.def.IDHeader.Matches(string(head))
}

// Screen matches the pane's title and its last lines, so that old output is not taken for the state.
func (k Kind) Screen(captured tmux.Screen) core.Screen {
	const bottomRows = 16
	lines := screen.Parse(captured.Text)
	s := core.Screen{Read: true, Text: lines.Text()}
	bottom := slices.DeleteFunc(slices.Clone(lines), func(l screen.Line) bool { return l.Text == "" })
	bottom = bottom[max(len(bottom)-bottomRows, 0):]
	switch text := "title: " + captured.Title + "\n" + bottom.Text(); {
	case len(bottom) == 0: // a program that has drawn nothing yet still has the title of the pane's last one
	case k.def.Blocked.Matches(text):
		s.State = core.Blocked
	case k.def.Working.Matches(text):
		s.State = core.Working
	case k.def.Idle.Matches(text):
		s.State = core.Idle
	}
	hasComposer := s.State == core.Idle || s.State == core.Working
	if k.def.Empty.Set() && hasComposer {
		s.Composer = core.Draft
		if k.def.Empty.Matches(bottom.Solid()) {
			s.Composer = core.EmptyComposer
		}
	}
	s.Indicator, _ = k.def.Mode.Last(bottom.Text())
	if k.def.IDFrom.Name == config.IDScreen {
		s.Conversation, _ = k.def.IDPattern.Last(s.Text)
	}
	return s
}
