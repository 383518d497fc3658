package core

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// Installation is a request to create or repair an agent. A nil value leaves a setting as it is.
// What is not asked for is not sent, so a guard of another build refuses only what it cannot do.
type Installation struct {
	Name                                         string    `json:",omitzero"`
	Kind, Title, Dir, Wake, ResumeWake, Doorbell *string   `json:",omitzero"`
	NoResume, NoChain                            *bool     `json:",omitzero"`
	Args                                         *[]string `json:",omitzero"`
	// Session is a conversation's id, a unique prefix of one, or NewSession.
	Session                 string   `json:",omitzero"`
	Env                     Env      `json:",omitzero"`
	Unset                   []string `json:",omitzero"`
	Pin, NoPin, Defer, Here bool     `json:",omitzero"`
	// Persist is the pid of a running session to take over, in place of the caller.
	Persist int `json:",omitzero"`
	// Worktree asks for a checkout of its own, which is made before the guard is asked.
	Worktree bool `json:",omitzero"`
	// Edit marks a change of settings alone: the stored environment stays, and so does a stop.
	Edit bool `json:",omitzero"`

	// Far means that the requester is on another machine, so that its folder is no default.
	Far bool `json:",omitzero"`
	// Arrival is set for an agent that another machine has handed over.
	Arrival *Cargo `json:",omitzero"`
	// Cwd and Environ are the requester's.
	Cwd     string `json:",omitzero"`
	Environ Env    `json:",omitzero"`
}

// NewSession asks for a fresh conversation in place of the pinned one.
const NewSession = "new"

// resolver carries one request through the steps of Resolve.
type resolver struct {
	Resolution
	req  Installation
	f    InstallFacts
	kind InstallKind
	// variables are the requester's own CLAUDE_RC_ settings.
	variables Env
}

// Resolve works out the record that an install asks for, or why it is refused. Each value comes
// from the flag, else CLAUDE_RC_*, else the record, else the default. It changes nothing, so the
// guard, --dry-run and --print-config all go through it.
func Resolve(req Installation, f InstallFacts) (Resolution, error) {
	r := resolver{req: req, f: f}
	for _, step := range []func() error{
		r.findCaller, r.name, r.record, r.readVariables, r.settings, r.environment, r.conversation, r.command, r.arrival, r.companions, r.server, r.warnOfSharing, r.authorize,
	} {
		if err := step(); err != nil {
			return Resolution{}, err
		}
	}
	if r.Outdates {
		r.Agent.Run.Body.Digest = ""
	}
	return r.Resolution, nil
}

func (r *resolver) note(line string) { r.Notes = append(r.Notes, line) }

func (r *resolver) expand(path string) string { return Expand(path, r.f.Home, r.req.Cwd) }

// findCaller picks the session whose conversation the install may take.
func (r *resolver) findCaller() error {
	req := r.req
	origin := r.f.Origin
	claimed := r.f.Claimed
	inBody := origin.Body.ID != "" && origin.Body.Installed()
	repairsOnly := inBody && !req.Pin
	switch {
	case req.Pin && req.NoPin, req.Pin && req.Session != "":
		return errors.New("--pin takes the calling conversation, so it cannot go with --no-pin or --session")
	case req.Persist != 0:
		return r.persist()
	case req.NoPin || req.Edit || repairsOnly:
	case origin.Session.Conversation != "":
		r.Caller = origin.Session
	case req.Pin && r.f.Named.Conversation != "":
		r.Caller = r.f.Named
	case claimed.Conversation == "" && req.Pin:
		return errors.New("--pin needs a calling conversation: run it from inside Claude Code, or name one with --session ID")
	case claimed.Conversation == "":
	case req.Pin || claimed.Process.PID == 0:
		r.Caller = Session{Conversation: claimed.Conversation, Entrypoint: claimed.Entrypoint}
	default:
		// A tmux server that was started from a Bash call passes these on to every shell.
		r.note("CLAUDE_CODE_SESSION_ID is set, but this command does not run under that session, so it was not pinned. Add --pin to take it.")
	}
	return nil
}

func (r *resolver) persist() error {
	if err := r.f.Origin.Actor.PersonsOnly("persist another session"); err != nil {
		return err
	}
	if r.f.Named.Conversation == "" {
		return fmt.Errorf("the session with pid %d has ended", r.req.Persist)
	}
	r.Caller = r.f.Named
	return nil
}

// defaultName is the bash waterbear's.
const defaultName = "claude"

func (r *resolver) name() error {
	r.variables = r.ownVariables()
	r.Agent.Name = cmp.Or(r.req.Name, r.variables.Get(variablePrefix+"NAME"), r.f.Origin.Body.Name, r.f.Records.Owner(r.Caller.Conversation), defaultName)
	return CheckName(r.Agent.Name)
}

func (r *resolver) record() error {
	name := r.Agent.Name
	old, err := r.f.Records.Find(name)
	if err == nil {
		r.Old = old
		r.Agent = old.Clone()
		r.Self = r.f.Origin.Actor.Is(old)
		return nil
	}
	if !errors.Is(err, ErrNoAgent) || r.req.Edit {
		return err
	}
	r.Agent = Agent{ID: r.f.NewID, Name: name, Spec: Spec{Kind: KindClaude}}
	r.Bash = r.f.Machine.BashJob(name)
	if r.Bash.Unreadable != nil {
		r.note(fmt.Sprintf("The bash waterbear's settings were not taken over: %v", r.Bash.Unreadable))
	}
	return r.f.Records.CheckFree(name, "")
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

const maxTitle = 200

// settings applies the values that need no knowledge of the conversation.
func (r *resolver) settings() (err error) {
	a := &r.Agent
	s := &a.Spec
	req := r.req
	set(&s.Kind, req.Kind)
	if !r.IsNew() && s.Kind != r.Old.Spec.Kind {
		return fmt.Errorf("%s is a %s agent, and its conversation cannot pass to another kind. Use another name, or: waterbear uninstall %[1]s --stop --forget", a.Name, r.Old.Spec.Kind)
	}
	r.kind, err = r.f.Kind(s.Kind)
	if err != nil {
		return err
	}
	r.Traits = r.kind.Traits()
	set(&s.Title, req.Title)
	set(&s.Wake, req.Wake)
	set(&s.ResumeWake, req.ResumeWake)
	set(&s.NoResume, req.NoResume)
	set(&s.NoChain, req.NoChain)
	set(&s.Doorbell, req.Doorbell)
	s.Doorbell = r.expand(s.Doorbell)
	if err := errors.Join(checkTexts(*s, r.Traits), r.checkDoorbell()); err != nil {
		return err
	}
	if !r.Traits.Resumes && r.IsNew() {
		r.note(fmt.Sprintf("A %s agent cannot resume a conversation: it is started again, from the beginning.", s.Kind))
	}
	switch {
	case req.Defer && !a.Run.Body.Exists():
		a.Want = WantStopped
	case !req.Edit:
		a.Want = WantRunning
	}
	return nil
}

func checkTexts(s Spec, traits Traits) error {
	wakes := s.Wake + s.ResumeWake
	switch {
	case utf8.RuneCountInString(s.Title) > maxTitle || strings.ContainsAny(s.Title, "\n\t") || Clean(s.Title) != s.Title:
		return fmt.Errorf("a title must be one line of plain text, of up to %d characters", maxTitle)
	case max(len(s.Wake), len(s.ResumeWake)) > MaxText || strings.ContainsRune(wakes, 0):
		return fmt.Errorf("a wake must be text of up to %d KB; put a longer one in a file, and name the file in the wake", MaxText>>10)
	case wakes != "" && !traits.Wakes:
		return fmt.Errorf("a %s agent takes no prompt at launch, so it cannot have a wake", s.Kind)
	}
	return nil
}

func (r *resolver) checkDoorbell() error {
	doorbell := r.Agent.Spec.Doorbell
	if doorbell == "" {
		return nil
	}
	if r.f.Machine.Irregular(doorbell) {
		return fmt.Errorf("the doorbell %s must be an ordinary file", doorbell)
	}
	if r.req.Doorbell == nil {
		return nil
	}
	if _, err := r.f.Machine.Folder(filepath.Dir(doorbell)); err != nil {
		return fmt.Errorf("the doorbell cannot be used: %w", err)
	}
	return nil
}
