package core

import (
	"cmp"
	"slices"
)

// maxHeard bounds the prompts that never reach the transcript, such as blocked ones.
const maxHeard = 32

// transcript sorts new prompts into the body's own and those of other processes.
func (l *learner) transcript() {
	s, b := &l.Run.Sync, l.Run.Body
	l.Pin.Spoken = l.Pin.Spoken || l.o.Stored == Resumable && l.o.Tail.LastPrompt != ""
	for _, h := range l.o.Hooks {
		if h.Event == HookPrompt {
			s.Heard = append(s.Heard, h.PromptID)
		}
	}
	for _, p := range l.o.Prompts {
		s.Read = p.End
		// A second terminal writes the same entrypoint, but its prompts fire no hook of ours.
		unheard := p.Typed && p.ID != "" && b.Hooked && !slices.Contains(s.Heard, p.ID)
		if SurfaceOf(p.Entrypoint) != SurfaceCLI && p.Entrypoint != "" || unheard {
			s.Foreign = p.UUID
		} else {
			s.Own = p.UUID
		}
	}
	if b.Exists() && !b.Hooked && len(l.o.Prompts) > 0 { // the user has switched all hooks off
		l.Run.Mode = cmp.Or(ParseMode(l.o.Tail.Mode), l.Run.Mode)
	}
	if s.Own == "" && s.Foreign == "" && l.o.Tail.LastPrompt != "" { // a conversation that was loaded whole
		s.Own, s.Read = l.o.Tail.LastPrompt, l.o.Read
	}
	s.Heard = s.Heard[max(len(s.Heard)-maxHeard, 0):]
}
