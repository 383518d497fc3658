package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
)

// lookPath searches the body's PATH and then the requester's. The guard's own may be neither.
func (r *resolver) lookPath(program string) (string, error) {
	if strings.ContainsRune(program, '/') {
		return exec.LookPath(r.world.Store.Expand(program, r.req.Cwd))
	}
	for _, dir := range filepath.SplitList(r.Agent.Spec.Environ().Get("PATH") + ":" + r.req.Environ.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// keepOrFind keeps a stored program for as long as it exists.
func (r *resolver) keepOrFind(stored, name, hint string) (string, error) {
	if _, err := exec.LookPath(stored); stored != "" && err == nil {
		return stored, nil
	}
	path, err := r.lookPath(name)
	if err != nil {
		return "", fmt.Errorf("the program %s was not found%s", name, hint)
	}
	return path, nil
}

// callerArgs is what can be replayed of a terminal session's command line.
func (r *resolver) callerArgs(s core.Session) claude.Replay {
	args, _, err := proc.Command(s.Process.PID)
	if err != nil || core.SurfaceOf(s.Entrypoint) != core.SurfaceCLI {
		return claude.Replay{}
	}
	var words []string
	for _, o := range claude.Options(args[1:]) {
		if o.Flag != "" && (o.Flag != "--settings" || !strings.HasPrefix(o.Value(), r.world.Store.State)) {
			words = append(words, o.Words...)
		}
	}
	return claude.Sort(words)
}

func (r *resolver) command(context.Context) (err error) {
	a := &r.Agent
	s := &r.Agent.Spec
	program := r.kind.Program()
	hint := " on your PATH. Install it, and run this again"
	switch args := r.req.Args; {
	case s.Kind == core.KindClaude:
		if err := r.claudeArgs(); err != nil {
			return err
		}
		program = r.claudeProgram()
	case s.Kind != core.KindCommand:
		set(&s.Args, args)
	case args != nil && len(*args) > 0:
		program = (*args)[0]
		hint = ""
		s.Program = ""
		s.Args = (*args)[1:]
	case r.isNew():
		return errors.New("--kind command needs the program after --, as in: waterbear install NAME --kind command -- PROGRAM ARGS")
	default:
		program = s.Program
		hint = ""
	}
	s.Title = cmp.Or(s.Title, a.Name)
	s.Program, err = r.keepOrFind(s.Program, program, hint)
	return err
}

// claudeProgram also finds a Claude Code that is started by an alias, or from a folder that only some shells have on their PATH.
func (r *resolver) claudeProgram() string {
	candidates := []string{"claude", "~/.local/bin/claude", "~/.claude/local/claude"}
	if args, _, err := proc.Command(r.Caller.Process.PID); err == nil && filepath.IsAbs(args[0]) && filepath.Base(args[0]) == "claude" && core.SurfaceOf(r.Caller.Entrypoint) == core.SurfaceCLI {
		candidates = append(candidates, args[0])
	}
	return candidates[max(slices.IndexFunc(candidates, func(name string) bool { _, err := r.lookPath(name); return err == nil }), 0)]
}

func (r *resolver) claudeArgs() error {
	a := &r.Agent
	s := &r.Agent.Spec
	if r.isNew() && r.Caller.Process.PID != 0 {
		// Its permission mode is read from the transcript once it has ended, since it may yet change.
		replay := r.callerArgs(r.Caller)
		s.Args = replay.Args
		s.Title = cmp.Or(s.Title, core.Excerpt(cmp.Or(r.Caller.Title, replay.Title), maxTitle))
	}
	if r.req.Args != nil {
		replay := claude.Sort(*r.req.Args)
		if replay.Refusal != nil {
			return replay.Refusal
		}
		if replay.Mode != s.Mode {
			a.Todo.Mode = cmp.Or(replay.Mode, core.Narrower(a.Run.Mode, core.ModeManual))
		}
		s.Args = replay.Args
		s.Mode = replay.Mode
		if r.req.Title == nil {
			s.Title = cmp.Or(core.Excerpt(replay.Title, maxTitle), s.Title)
		}
	}
	_, err := claude.BodySettings(*s, claude.Matcher{})
	return err
}
