package core

import (
	"cmp"
	"fmt"
	"time"
)

// The permission mode is learned as it changes. Shift+Tab and the phone fire no hook, but the status
// line runs soon after either, unless a menu or dialog hides it. While a change could go unseen,
// the body's mode is in doubt, and one that ends in doubt comes back narrower.

// sawMode stores the body's mode.
func (l *learner) sawMode(mode Mode) {
	b := &l.Run.Body
	if old := cmp.Or(l.Run.Mode, b.Mode); old != "" && mode != old {
		l.Run.Narrowed = ""
		// A mode that install asked for is older than what a person has done since.
		if l.Todo.Mode != "" && old.Wider(mode) {
			l.Todo.Mode = Narrower(l.Todo.Mode, mode)
		}
	}
	l.Run.Mode = mode
	b.FirstMode = cmp.Or(b.FirstMode, mode)
	b.CanBypass = b.CanBypass || mode == ModeBypass
}

func (l *learner) doubtMode(since time.Time) {
	if b := &l.Run.Body; b.ModeDoubt.IsZero() {
		b.ModeDoubt = since
	}
}

// sawFooter takes the mode from a screen. Text on a screen can be forged, so it turns all
// checks off only where Shift+Tab could have.
func (l *learner) sawFooter(mode Mode, at time.Time) {
	b := &l.Run.Body
	reachable := mode != ModeBypass || b.CanBypass || b.Mode == ""
	leaving := b.Left != "" || !b.Ending.IsZero()
	switch {
	case mode != "" && reachable:
		l.sawMode(mode)
		b.ModeDoubt = time.Time{}
	case !leaving && !l.asksAlone():
		l.doubtMode(at)
	}
}

// linked reports whether a phone may be able to change the mode.
func (l *learner) linked() bool {
	return l.o.Report.Link != "" || l.Run.Link.Up.After(latest(l.Run.Link.Down, l.Run.Body.Started))
}

// asksAlone reports whether the footer is hidden by the agent's own question, whose hook gave
// the mode, with no phone to change it meanwhile.
func (l *learner) asksAlone() bool {
	return l.Run.Body.Said == Blocked && !l.o.Report.Menu && !l.linked()
}

func (l *learner) hookMode(h Hook) {
	b := &l.Run.Body
	switch {
	case h.Event == HookStatus:
		b.Witnessed = true
		l.sawFooter(h.Mode, h.At)
	case h.Event == HookLost:
		l.doubtMode(h.At)
	case h.Mode != "":
		l.sawMode(h.Mode)
		// Whatever hid the footer may still be there, for a phone to change the mode under.
		if !l.linked() {
			b.ModeDoubt = time.Time{}
		}
	}
}

// liveMode follows the mode of a body that runs.
func (l *learner) liveMode() {
	b := &l.Run.Body
	o := l.o
	if !o.Traits.Native || b.Ready.IsZero() {
		return
	}
	b.Witnessed = b.Witnessed || o.Keys != KeysUnwatched
	if o.Screen.Read {
		l.sawFooter(o.Screen.Mode, o.Now)
	}
	hiddenFromPhone := o.Report.State == Blocked && l.linked()
	if o.Keys == KeysRecent || hiddenFromPhone || o.Report.Menu {
		l.doubtMode(o.Now)
	}
}

// modeAtEnd settles the mode that the next body starts in.
func (l *learner) modeAtEnd() {
	b := &l.Run.Body
	o := l.o
	if !o.Traits.Native || b.Ready.IsZero() {
		return
	}
	l.Run.Narrowed = ""
	if !b.Witnessed {
		l.doubtMode(b.Started)
	}
	if o.Keys == KeysRecent {
		l.doubtMode(o.Now.Add(-time.Second))
	}
	switch {
	case o.Screen.Mode != "":
		l.sawFooter(o.Screen.Mode, o.Now)
	case leftInOrder(*b, o.Exit):
		l.exitMode()
	case o.Screen.Read && o.Keys == KeysUnwatched:
		l.sawFooter("", o.Now)
	}
	last := cmp.Or(l.Run.Mode, b.Mode)
	if last != "" && b.ModeDoubt.IsZero() {
		l.Run.Mode = last
		return
	}
	l.Run.Mode = Narrower(last, ModeManual)
	switch {
	case last == "":
		l.tell(EventNote, "the body left no trace of its permission mode, so the next one starts in manual")
	case last != l.Run.Mode:
		l.Run.Narrowed = last
		l.alert(fmt.Sprintf("it comes back in manual mode, not %s: its mode may have been changed out of sight just before it ended", last))
	}
}

func leftInOrder(b Body, exit Exit) bool {
	const hangUp, terminated = 129, 143
	byStatus := exit.Pane && (exit.Status == 0 || exit.Status == hangUp || exit.Status == terminated)
	return (b.Left != "" || byStatus) && exit.Signal == 0 && !exit.Rebooted
}

// exitMode takes the transcript's word. That settles a doubt only if it was written since.
func (l *learner) exitMode() {
	b := &l.Run.Body
	recorded := l.o.Recorded
	mode := recorded.Mode
	if recorded.None {
		mode = b.FirstMode
	}
	switch {
	case mode == "" || b.Holds != l.Pin.ID:
	case b.ModeDoubt.IsZero() && recorded.Mode != "":
		l.sawMode(Narrower(l.Run.Mode, recorded.Mode))
	case b.ModeDoubt.IsZero():
	case recorded.Written.After(b.ModeDoubt):
		l.sawFooter(mode, l.o.Now)
	}
}

// FooterDue is how soon to look at the footer again, or 0. What hid it may pass with no event, as at start-up.
func FooterDue(b Body, now time.Time) time.Duration {
	const look, last = 500 * time.Millisecond, 10 * time.Second
	if b.ModeDoubt.IsZero() || b.Said == Blocked || !within(b.ModeDoubt, last, now) {
		return 0
	}
	return look
}

// MayBypass reports whether Claude Code may count the agent as bypassing permissions, now or at
// its next launch. It does so in plan mode too, where bypass is within reach.
func (a Agent) MayBypass() bool {
	b := a.Run.Body
	mode := cmp.Or(a.Run.Mode, b.Mode, a.Spec.Mode)
	if mode == ModeBypass || a.Todo.Mode == ModeBypass {
		return true
	}
	return b.CanBypass && (mode == ModePlan || !b.ModeDoubt.IsZero())
}
