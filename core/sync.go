package core

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// maxHeard bounds the prompts that never reach the transcript, such as blocked ones.
const maxHeard = 32

// transcript sorts new prompts into the body's own and those of other processes.
func (l *learner) transcript() {
	s := &l.Run.Sync
	b := l.Run.Body
	o := l.o
	if o.Stored == Resumable && o.Tail.LastPrompt != "" {
		l.Pin.Spoken = true
	}
	if o.Rejoined {
		s.Foreign = ""
	}
	for _, h := range o.Hooks {
		if h.Event == HookPrompt {
			s.Heard = append(s.Heard, h.PromptID)
		}
	}
	for _, p := range o.Prompts {
		l.prompt(p)
	}
	hooksOff := b.Exists() && !b.Hooked && !b.Footer.Witnessed
	prompted := len(o.Prompts) > 0 && o.Prompts[len(o.Prompts)-1].At.After(b.Started)
	if hooksOff && prompted {
		l.Permission.Mode = cmp.Or(ParseMode(o.Tail.Mode), l.Permission.Mode)
	}
	if s.Own == "" && s.Foreign == "" && o.Tail.LastPrompt != "" { // a conversation that was loaded whole
		s.Own = o.Tail.LastPrompt
		s.Read = o.Read
	}
	s.Heard = s.Heard[max(len(s.Heard)-maxHeard, 0):]
}

func (l *learner) prompt(p Prompt) {
	s := &l.Run.Sync
	b := &l.Run.Body
	s.Read = p.End
	heard := slices.Contains(s.Heard, p.ID)
	unheard := p.Typed && p.ID != "" && !heard
	otherSurface := p.Entrypoint != "" && SurfaceOf(p.Entrypoint) != SurfaceCLI
	otherTerminal := unheard && b.Hooked && typedElsewhere(p, l.o)
	if otherSurface || otherTerminal {
		s.Foreign = p.UUID
		return
	}
	s.Own = p.UUID
	switch {
	case unheard:
		s.Unheard = p.UUID
		if b.Exists() && p.At.After(latest(l.Run.Turn.Began, b.Started)) {
			l.begin(p.At, speakerOf(strings.Contains(p.Text, RingPrefix), false))
			b.Said = Working
		}
	case heard && s.Unheard != "":
		// If the body does not descend from that prompt, another process wrote it after all.
		s.Foreign = cmp.Or(s.Foreign, s.Unheard)
		s.Unheard = ""
	}
}

// typedElsewhere looks for proof that a prompt came from a second terminal, which writes the same
// entrypoint as the body. That no hook reported it is none: a hook can be lost.
func typedElsewhere(p Prompt, o Observation) bool {
	if slices.ContainsFunc(o.Holders.Value, func(s Session) bool { return SurfaceOf(s.Entrypoint) == SurfaceCLI }) {
		return true
	}
	idleThroughout := o.Report.State == Idle && o.Report.Since.Before(p.At)
	return idleThroughout && !within(p.At, 2*time.Second, o.Now)
}
