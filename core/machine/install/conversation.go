package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
	"waterbear/transcript"
)

func (r *resolver) claudeDir() claude.Dir { return claude.DirFor(r.Agent) }

// conversation settles the pin and, with it, the folder.
func (r *resolver) conversation(ctx context.Context) error {
	a := &r.Agent
	if !r.kind.Traits().Native {
		r.Caller = core.Session{}
	} else if r.Bash.Name != "" && r.req.Session == "" && !r.req.Pin {
		r.bashBody(ctx)
	}
	home, err := r.pin()
	if err != nil {
		return err
	}
	if a.Pin.ID == r.Old.Pin.ID && a.Pin.Spoken {
		home = r.Old.Spec.Dir
	}
	if other := r.all.Owner(a.Pin.ID); other != "" && other != a.Name {
		return fmt.Errorf("%s is already this conversation's agent. Open it with: waterbear attach %[1]s", other)
	}
	if rival := r.world.Store.Rival(a.Pin); rival.Blocks() && r.kind.Traits().Resumes && !a.Run.Body.Exists() {
		return errors.New(rival.String())
	}
	return r.folder(home)
}

// bashBody finds the process that the bash waterbear keeps. What it holds beats its pointer file.
func (r *resolver) bashBody(ctx context.Context) {
	r.Caller = core.Session{}
	if r.socket() != nil {
		return
	}
	panes, _ := r.world.Tmux(r.Agent.Spec.Tmux).Panes(ctx)
	for _, s := range r.claudeDir().Sessions() {
		for _, pane := range panes {
			if pane.Session == r.Agent.Name && core.SurfaceOf(s.Entrypoint) == core.SurfaceCLI && runsIn(s, pane) {
				r.Caller = s
			}
		}
	}
}

// pin chooses the conversation, and returns the folder that it belongs in if it is a new choice.
func (r *resolver) pin() (folder string, err error) {
	a := &r.Agent
	now := r.world.Now()
	id := r.req.Session
	why := "chosen with --session"
	switch caller := r.Caller.Conversation; {
	case id == api.NewSession:
		r.Caller = core.Session{}
		if a.Pin.Spoken {
			a.MovePin("", core.PinNew, now)
		}
		return "", nil
	case id != "":
	case caller != "" && (!a.Pin.Spoken || r.req.Pin):
		id = caller
		why = "it asked to be kept alive"
	case r.Bash.Conversation != "":
		id = r.Bash.Conversation
		why = "taken over from the bash waterbear"
	default:
		r.disown(a.Pin.ID)
		return r.Caller.Dir, nil
	}
	if !r.kind.Traits().Native {
		return "", r.pinOther(id, why)
	}
	if id, err = r.complete(id); err != nil {
		return "", err
	}
	r.disown(id)
	a.MovePin(id, why, now)
	if id == r.Old.Pin.ID {
		return r.Caller.Dir, nil
	}
	a.Todo.Resume = true
	a.Todo.Parting = ""
	if r.Caller.Process.PID != 0 { // what a live session holds is its tip
		a.Pin.Spoken = r.kind.Stored(core.Agent{Spec: core.Spec{Dir: r.Caller.Dir, Env: claude.EnvOf(*a)}, Pin: a.Pin}) == core.Resumable
		if modeOf(r.claudeDir(), r.Caller) == "" {
			a.Todo.Parting = core.Narrower(r.callerArgs(r.Caller).Mode, core.ModeManual)
		}
		return r.Caller.Dir, nil
	}
	return r.stored()
}

// disown forgets a caller that does not hold this conversation. The pin follows one that continues it.
func (r *resolver) disown(id string) {
	a := &r.Agent
	if r.Caller.Conversation == "" || r.Caller.Conversation == id {
		return
	}
	if path, ok := claude.TranscriptOf(*a, core.Pin{ID: id}); ok && !a.Spec.NoChain && r.req.Session == "" && r.tip(path).ID == r.Caller.Conversation {
		a.MovePin(r.Caller.Conversation, "it continues the conversation", r.world.Now())
		return
	}
	r.Caller = (core.Session{})
	if r.req.Session == "" && a.Pin.ID == id {
		r.note(fmt.Sprintf("%s keeps its own conversation; the one that you ran this from is NOT kept alive. To swap it in, add --pin; to keep both, use another name.", a.Name))
	}
}

func (r *resolver) tip(path string) core.Tip {
	return catalog.Catalog{Home: r.world.Store.Home, Claude: r.claudeDir()}.Tip(path, r.Agent.Pin, r.world.Chats())
}

// stored checks a conversation that no process is handing over, and follows it to its tip.
func (r *resolver) stored() (folder string, err error) {
	a := &r.Agent
	path, found := claude.TranscriptOf(*a, a.Pin)
	if !found {
		path = backup.CopyPath(r.world.Store, a.ID, a.Pin.ID) // it is put back before the launch
	} else if tip := r.tip(path); tip.ID != "" && !a.Spec.NoChain && r.all.Owner(tip.From) == "" {
		r.note(fmt.Sprintf("Conversation %s was continued as %s, so that is the one kept alive. --no-chain stays put.", tip.From, tip.ID))
		a.MovePin(tip.ID, "it continues the conversation", r.world.Now())
		path = filepath.Join(filepath.Dir(path), tip.ID+".jsonl")
	}
	about, err := catalog.Fingerprint(path)
	switch {
	case os.IsNotExist(err):
		return "", fmt.Errorf("there is no conversation %s in %s. Find it with: waterbear conversations", a.Pin.ID, r.claudeDir().Projects())
	case err != nil:
		return "", err
	case !about.Messages || about.Sidechain:
		return "", fmt.Errorf("conversation %s has no messages, so it cannot be resumed", a.Pin.ID)
	}
	a.Pin.Spoken = true
	return about.Dir, nil
}

func (r *resolver) pinOther(id, why string) error {
	a := &r.Agent
	a.MovePin(id, why, r.world.Now())
	a.Pin.Spoken = true
	a.Todo.Resume = true
	if !r.kind.Traits().Resumes {
		return fmt.Errorf("a %s agent cannot resume a conversation", a.Spec.Kind)
	}
	if strings.HasPrefix(id, "-") || strings.ContainsAny(id, `/*?[\`) || r.kind.Stored(*a) == core.NotStored {
		return fmt.Errorf("%s has no conversation %q", a.Spec.Kind, id)
	}
	return nil
}

// complete turns the start of an id, as `conversations` shows it, into the whole.
func (r *resolver) complete(start string) (string, error) {
	start = strings.ToLower(strings.TrimSpace(start))
	if len(start) == len(uuid.Nil.String()) && uuid.Validate(start) == nil {
		return start, nil
	}
	const shortest = 6
	if len(start) < shortest || strings.Trim(start, "0123456789abcdef-") != "" {
		return "", fmt.Errorf("%q is not a conversation's id. Find one with: waterbear conversations", core.Excerpt(start, 60))
	}
	paths, _ := fs.Glob(os.DirFS(r.claudeDir().Projects()), "*/"+start+"*.jsonl")
	var ids []string
	for _, path := range paths {
		ids = append(ids, transcript.ID(path))
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	if len(ids) != 1 {
		return "", fmt.Errorf("%s have an id that starts with %s. Find the whole id with: waterbear conversations", core.Count(len(ids), "conversation"), start)
	}
	return ids[0], nil
}

// folder settles where the agent runs. home is its conversation's folder, if it has one.
func (r *resolver) folder(home string) error {
	s := &r.Agent.Spec
	dir := cmp.Or(home, s.Dir, r.req.Cwd)
	if r.req.Dir != nil && *r.req.Dir != "" {
		dir = r.world.Store.Expand(*r.req.Dir, r.req.Cwd)
	}
	if err := observe.CheckFolder(dir); err != nil && dir == home {
		return fmt.Errorf("%w. The conversation ran there, and an agent is never moved: put the folder back, or make that path a link to it", err)
	} else if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	if realHome, _ := filepath.EvalSymlinks(home); home != "" && resolved != realHome {
		err := fmt.Errorf("conversation %s runs in %s, and an agent is never moved. Leave out --dir, or give that folder", r.Agent.Pin.ID, home)
		if r.isNew() && r.Caller.Conversation != "" && r.req.Session == "" {
			err = fmt.Errorf("%w. For a new agent in another folder, add --no-pin", err)
		}
		return err
	}
	if strings.ToValidUTF8(resolved, "") != resolved {
		return fmt.Errorf("the name of the folder %q is not valid UTF-8", resolved)
	}
	s.Dir = resolved
	if resolved != r.Old.Spec.Dir && r.world.Protected(resolved) {
		r.note("macOS protects this folder, and may ask for permission on the Mac's screen, again after each upgrade. A folder outside Documents, Desktop and Downloads avoids that.")
	}
	return nil
}

// modeOf is the permission mode of a session's last turn.
func modeOf(dir claude.Dir, s core.Session) (mode core.Mode) {
	path, _ := dir.Locate(s.Dir, s.Conversation)
	f, err := transcript.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	_ = f.RowsBack(func(r *transcript.Row) bool {
		mode = core.ParseMode(r.Mode)
		return mode == ""
	})
	return mode
}
