package core

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// conversation settles the pin and, with it, the folder.
func (r *resolver) conversation() error {
	a := &r.Agent
	var folder string
	var err error
	if sessions, ok := r.kind.(SessionKind); ok {
		folder, err = r.pinSession(sessions)
	} else {
		err = r.pinOther()
	}
	if err != nil {
		return err
	}
	if r.req.Arrival != nil {
		folder = ""
	} else if a.Pin.ID == r.Old.Pin.ID && a.Pin.Spoken {
		folder = r.Old.Spec.Dir
	}
	if other := r.f.Records.Owner(a.Pin.ID); other != "" && other != a.Name {
		return AlreadyOwned(other)
	}
	if r.Traits.Resumes && !a.Run.Body.Exists() {
		if rival := r.f.Machine.Rival(a.Pin); rival.Blocks() {
			return errors.New(rival.String())
		}
	}
	return r.folder(folder)
}

// chosenConversation is the one that the request points at, if any.
func (r *resolver) chosenConversation() (id string, why PinReason) {
	takesCaller := !r.Agent.Pin.Spoken || r.req.Pin
	switch {
	case r.req.Session != "":
		return r.req.Session, PinNamed
	case r.Caller.Conversation != "" && takesCaller:
		return r.Caller.Conversation, PinCaller
	}
	return r.Bash.Conversation, PinBash
}

func (r *resolver) startAfresh() {
	r.Caller = Session{}
	if r.Agent.Pin.Spoken {
		r.Agent.MovePin("", PinNew, r.f.Now)
	}
}

// pinOther is for a kind whose conversations we know only by their ids.
func (r *resolver) pinOther() error {
	a := &r.Agent
	r.Caller = Session{}
	id, why := r.chosenConversation()
	switch {
	case id == "":
		return nil
	case id == NewSession:
		r.startAfresh()
		return nil
	case !r.Traits.Resumes:
		return fmt.Errorf("a %s agent cannot resume a conversation", a.Spec.Kind)
	}
	a.MovePin(id, why, r.f.Now)
	a.Pin.Spoken = true
	a.Todo.Takeover = TakeoverPinned
	if strings.HasPrefix(id, "-") || strings.ContainsAny(id, `/*?[\`) || r.kind.Stored(*a) == NotStored {
		return fmt.Errorf("%s has no conversation %q", a.Spec.Kind, id)
	}
	return nil
}

// pinSession chooses the conversation, and returns the folder that it belongs in if it is a new choice.
func (r *resolver) pinSession(sessions SessionKind) (folder string, err error) {
	a := &r.Agent
	if r.Bash.Name != "" && r.req.Session == "" && !r.req.Pin {
		r.Caller = r.bashBody(sessions)
	}
	id, why := r.chosenConversation()
	switch id {
	case NewSession:
		r.startAfresh()
		return "", nil
	case "":
		r.dropOtherCaller(sessions, a.Pin.ID)
		return r.Caller.Dir, nil
	}
	id, err = r.complete(sessions, id)
	if err != nil {
		return "", err
	}
	r.dropOtherCaller(sessions, id)
	a.MovePin(id, why, r.f.Now)
	if id == r.Old.Pin.ID {
		return r.Caller.Dir, nil
	}
	a.Todo.Takeover = TakeoverPinned
	a.Todo.Handover.Mode = ""
	if r.Caller.Process.PID == 0 {
		return r.pinStored(sessions)
	}
	// What a live session holds is its tip.
	held := *a
	held.Spec.Dir = r.Caller.Dir
	a.Pin.Spoken = r.kind.Stored(held) == Resumable
	if sessions.LastMode(*a, r.Caller.Dir, id) == "" {
		a.Todo.Handover.Mode = Narrower(sessions.ArgsOf(r.Caller).Mode, ModeManual)
	}
	return r.Caller.Dir, nil
}

// bashBody finds the process that the bash waterbear keeps. What it holds beats its pointer file.
func (r *resolver) bashBody(sessions SessionKind) Session {
	if r.socket() != nil {
		return Session{}
	}
	panes, _ := r.f.Machine.Panes(r.Agent.Spec.Tmux) // with no server there is no body
	for _, s := range sessions.Running(r.Agent) {
		for _, pane := range panes {
			if pane.Session == r.Agent.Name && SurfaceOf(s.Entrypoint) == SurfaceCLI && r.f.Machine.Under(s.Process.PID, pane.PID) {
				return s
			}
		}
	}
	return Session{}
}

// dropOtherCaller forgets a caller that does not hold this conversation. The pin follows one that continues it.
func (r *resolver) dropOtherCaller(sessions SessionKind, id string) {
	a := &r.Agent
	held := r.Caller.Conversation
	if held == "" || held == id {
		return
	}
	unasked := r.req.Session == "" && a.Pin.ID == id
	if unasked && !a.Spec.NoChain && sessions.TipOf(*a, a.Pin).ID == held {
		a.MovePin(held, PinContinued, r.f.Now)
		return
	}
	r.Caller = Session{}
	if unasked {
		r.note(a.Name + " keeps its own conversation; the one that you ran this from is NOT kept alive. To swap it in, add --pin; to keep both, use another name.")
	}
}

// pinStored checks a conversation that no process is handing over, and follows it to its tip.
func (r *resolver) pinStored(sessions SessionKind) (folder string, err error) {
	a := &r.Agent
	if !a.Spec.NoChain && r.f.Records.Owner(a.Pin.ID) == "" {
		if tip := sessions.TipOf(*a, a.Pin); tip.ID != "" {
			r.note(fmt.Sprintf("Conversation %s was continued as %s, so that is the one kept alive. --no-chain stays put.", tip.From, tip.ID))
			a.MovePin(tip.ID, PinContinued, r.f.Now)
		}
	}
	a.Pin.Spoken = true
	return sessions.FolderOf(*a)
}

// complete turns the start of an id, as `conversations` shows it, into the whole.
func (r *resolver) complete(sessions SessionKind, start string) (string, error) {
	const shortest, whole = 6, 36
	start = strings.ToLower(strings.TrimSpace(start))
	if len(start) < shortest || len(start) > whole || strings.Trim(start, "0123456789abcdef-") != "" {
		return "", fmt.Errorf("%q is not a conversation's id. Find one with: waterbear conversations", Excerpt(start, 60))
	}
	if len(start) == whole {
		return start, nil
	}
	ids := sessions.Complete(r.Agent, start)
	if len(ids) != 1 {
		return "", fmt.Errorf("%s have an id that starts with %s. Find the whole id with: waterbear conversations", Count(len(ids), "conversation"), start)
	}
	return ids[0], nil
}

// folder settles where the agent runs. own is its conversation's folder, if it has one.
func (r *resolver) folder(own string) error {
	s := &r.Agent.Spec
	dir := cmp.Or(own, s.Dir, r.req.Cwd)
	if r.req.Dir != nil && *r.req.Dir != "" {
		dir = r.expand(*r.req.Dir)
	} else if r.req.Far && cmp.Or(own, s.Dir) == "" {
		return errors.New("a new agent on another machine needs its folder, as in: --dir '~/project'")
	}
	resolved, err := r.f.Machine.Folder(dir)
	if err != nil && dir == own {
		return fmt.Errorf("%w. The conversation ran there: %s", err, r.wayOn())
	} else if err != nil {
		return err
	}
	if own != "" && dir != own {
		if resolvedOwn, _ := r.f.Machine.Folder(own); resolved != resolvedOwn {
			return r.neverMoved(own)
		}
	}
	if !utf8.ValidString(resolved) {
		return fmt.Errorf("the name of the folder %q is not valid UTF-8", resolved)
	}
	s.Dir = resolved
	if resolved != r.Old.Spec.Dir && r.f.Machine.Protected(resolved) {
		r.note("macOS protects this folder, and may ask for permission on the Mac's screen, again after each upgrade. A folder outside Documents, Desktop, Downloads, cloud drives and /Volumes avoids that.")
	}
	return nil
}

func (r *resolver) neverMoved(own string) error {
	err := fmt.Errorf("conversation %s runs in %s, and an install never moves it. Leave out --dir, or give that folder", r.Agent.Pin.ID, own)
	if !r.IsNew() {
		return fmt.Errorf("%w. To move it: waterbear move %s --dir FOLDER", err, r.Agent.Name)
	}
	if r.Caller.Conversation != "" && r.req.Session == "" {
		return fmt.Errorf("%w. For a new agent in another folder, add --no-pin", err)
	}
	return err
}

// WayOn is the fix for an agent whose folder is gone.
func WayOn(name string) string {
	return "put the folder back, or go on in another with: waterbear move " + name + " --dir FOLDER"
}

func (r *resolver) wayOn() string {
	if r.IsNew() {
		return "make that folder again, even empty, and install. Then it can go on in another, with: waterbear move " + r.Agent.Name + " --dir FOLDER"
	}
	return WayOn(r.Agent.Name)
}
