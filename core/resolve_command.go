package core

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// lookPath searches the body's PATH and then the requester's. The guard's own may be neither.
func (r *resolver) lookPath(program string) string {
	if strings.ContainsRune(program, '/') {
		if path := r.expand(program); r.f.Machine.Executable(path) {
			return path
		}
		return ""
	}
	for _, dir := range filepath.SplitList(r.Agent.Spec.Environ().Get("PATH") + ":" + r.req.Environ.Get("PATH")) {
		if path := filepath.Join(dir, program); filepath.IsAbs(dir) && r.f.Machine.Executable(path) {
			return path
		}
	}
	return ""
}

// keepOrFind keeps a stored program for as long as it exists.
func (r *resolver) keepOrFind(stored string, names []string, hint string) (string, error) {
	if stored != "" && r.f.Machine.Executable(stored) {
		return stored, nil
	}
	for _, name := range names {
		if path := r.lookPath(name); path != "" {
			return path, nil
		}
	}
	return "", fmt.Errorf("the program %s was not found%s", names[0], hint)
}

func (r *resolver) command() (err error) {
	s := &r.Agent.Spec
	if sessions, ok := r.kind.(SessionKind); ok {
		err = r.sessionArgs(sessions)
	} else if !r.Traits.Shell {
		set(&s.Args, r.req.Args)
	}
	if err != nil {
		return err
	}
	if kind, ok := r.kind.(FlagKind); ok {
		r.permissionFlags(kind)
	}
	s.Title = cmp.Or(s.Title, r.Agent.Name)
	if r.Traits.Shell {
		return r.plainCommand()
	}
	s.Program, err = r.keepOrFind(s.Program, r.kind.Programs(r.Caller), " on your PATH. Install it, and run this again")
	return err
}

func (r *resolver) plainCommand() (err error) {
	s := &r.Agent.Spec
	program := s.Program
	if args := r.req.Args; args != nil && len(*args) > 0 {
		program = (*args)[0]
		s.Args = (*args)[1:]
	} else if r.IsNew() {
		return errors.New("--kind command needs the program after --, as in: waterbear install NAME --kind command -- PROGRAM ARGS")
	}
	s.Program, err = r.keepOrFind("", []string{program}, "")
	return err
}

func (r *resolver) sessionArgs(sessions SessionKind) error {
	a := &r.Agent
	s := &a.Spec
	if r.IsNew() && r.Caller.Process.PID != 0 {
		// Its permission mode is read from the transcript once it has ended, since it may yet change.
		replay := sessions.ArgsOf(r.Caller)
		s.Args = replay.Args
		s.Title = cmp.Or(s.Title, Excerpt(cmp.Or(r.Caller.Title, replay.Title), maxTitle))
	}
	if r.req.Args == nil {
		return sessions.CheckSettings(*s)
	}
	replay := sessions.SortArgs(*r.req.Args)
	if replay.Refusal != nil {
		return replay.Refusal
	}
	if replay.Mode != s.Mode {
		a.Permission.Next = cmp.Or(replay.Mode, a.Permission.Mode.inDoubt(a.Run.Body.Footer.CanBypass))
	}
	// A person may ask again for the mode that it had before it came back in a narrower one.
	if replay.Mode != "" && replay.Mode == a.Permission.NarrowedFrom && r.f.Origin.Actor.Person && !r.req.Edit {
		a.Permission.Next = replay.Mode
		r.Outdates = true
	}
	r.Overrides = replay.Flags
	// A form repeats every argument, and a folder that was agreed to need not be asked about again.
	changed := replay.Flags.newIn(sessions.SortArgs(s.Args).Flags)
	r.Overrides.Folders = changed.Folders
	if r.req.Edit {
		r.Overrides = changed
	}
	if dropped := sessions.SortArgs(s.Args).Flags.Folders; dropped != "" && replay.Flags.Folders == "" {
		r.Overrides.Folders = dropped
	}
	var overridden bool
	a.Choices, overridden = a.Choices.without(r.Overrides)
	r.Outdates = r.Outdates || overridden
	s.Args = replay.Args
	s.Mode = replay.Mode
	if r.req.Title == nil {
		s.Title = cmp.Or(Excerpt(replay.Title, maxTitle), s.Title)
	}
	return sessions.CheckSettings(*s)
}
