package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/observe"
)

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

const maxTitle = 200

// settings applies the values that need no knowledge of the conversation.
func (r *resolver) settings(context.Context) (err error) {
	a := &r.Agent
	s := &r.Agent.Spec
	req := r.req
	set(&s.Kind, req.Kind)
	if !r.isNew() && s.Kind != r.Old.Spec.Kind {
		return fmt.Errorf("%s is a %s agent, and its conversation cannot pass to another kind. Use another name, or: waterbear uninstall %[1]s --stop --forget", a.Name, r.Old.Spec.Kind)
	}
	if r.kind, err = kind.Find(s.Kind, r.world.Config()); err != nil {
		return err
	}
	set(&s.Title, req.Title)
	set(&s.Wake, req.Wake)
	set(&s.ResumeWake, req.ResumeWake)
	set(&s.NoResume, req.NoResume)
	set(&s.NoChain, req.NoChain)
	set(&s.Doorbell, req.Doorbell)
	s.Doorbell = r.world.Store.Expand(s.Doorbell, req.Cwd)

	traits := r.kind.Traits()
	info, statErr := os.Stat(s.Doorbell)
	switch wakes := s.Wake + s.ResumeWake; {
	case utf8.RuneCountInString(s.Title) > maxTitle || strings.ContainsAny(s.Title, "\n\t") || core.Clean(s.Title) != s.Title:
		return fmt.Errorf("a title must be one line of plain text, of up to %d characters", maxTitle)
	case max(len(s.Wake), len(s.ResumeWake)) > core.MaxText || strings.ContainsRune(wakes, 0):
		return fmt.Errorf("a wake must be text of up to %d KB; put a longer one in a file, and name the file in the wake", core.MaxText>>10)
	case wakes != "" && !traits.Wakes:
		return fmt.Errorf("a %s agent takes no prompt at launch, so it cannot have a wake", s.Kind)
	case statErr == nil && !info.Mode().IsRegular():
		return fmt.Errorf("the doorbell %s must be an ordinary file", s.Doorbell)
	case req.Doorbell != nil && s.Doorbell != "" && observe.CheckFolder(filepath.Dir(s.Doorbell)) != nil:
		return fmt.Errorf("the doorbell cannot be used: %w", observe.CheckFolder(filepath.Dir(s.Doorbell)))
	case !traits.Resumes && r.isNew():
		r.note(fmt.Sprintf("A %s agent cannot resume a conversation: it is started again, from the beginning.", s.Kind))
	}
	switch {
	case req.Defer && !a.Run.Body.Exists():
		a.Want = core.WantStopped
	case !req.Edit:
		a.Want = core.WantRunning
	}
	return nil
}
