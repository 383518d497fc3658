package core

import (
	"cmp"
	"time"
)

// Permission is the mode that an agent runs in. It is learned as it changes: Shift+Tab and the
// phone fire no hook, but the status line runs soon after either, unless a menu or dialog hides it.
type Permission struct {
	// Mode is the last one known: the body's, or else the next body's.
	Mode Mode `json:"mode,omitzero"`
	// Next is one that install asked for, which replaces it at the next launch.
	Next Mode `json:"next,omitzero"`
	// NarrowedFrom is the last one seen, where the agent had to come back in a narrower one.
	NarrowedFrom Mode `json:"narrowed_from,omitzero"`
	// GiveFlags lets the next resume of a kind without modes have the permission flags among its arguments.
	GiveFlags bool `json:"give_flags,omitzero"`
	// Withheld names those flags, where it has had to come back without them.
	Withheld string `json:"withheld_flags,omitzero"`
}

func (p *Permission) launch(mode Mode) {
	if p.Next != "" {
		p.NarrowedFrom = ""
	}
	p.Mode = mode
	p.Next = ""
}

// Footer is how sure we are of a body's mode. One that ends in doubt comes back narrower.
type Footer struct {
	// Witnessed is set once something tells us of changes: the status line, or a watch on its keys.
	Witnessed bool `json:"witnessed,omitzero"`
	// Doubt is since when the mode may have changed out of sight.
	Doubt time.Time `json:"doubt,omitzero"`
	// First is the mode that it began its present conversation in.
	First Mode `json:"first,omitzero"`
	// CanBypass means that Shift+Tab can reach bypassPermissions.
	CanBypass bool `json:"can_bypass,omitzero"`
	// ClaimsBypass means that the body has said it is in that mode, which nothing else bears out.
	ClaimsBypass bool `json:"claims_bypass,omitzero"`
	// Newest is the latest evidence of the mode. Hooks are separate processes, and can arrive out of order.
	Newest Fact[Mode] `json:"newest,omitzero"`
}

// Sure reports whether every change of mode has been seen.
func (f Footer) Sure() bool { return f.Doubt.IsZero() }

func (f *Footer) doubt(since time.Time) {
	if f.Sure() {
		f.Doubt = since
	}
}

// settle ends a doubt with evidence, unless the doubt is the newer of the two.
func (f *Footer) settle(at, now time.Time) {
	if !KnownAt(true, f.Doubt).After(at, now) {
		f.Doubt = time.Time{}
	}
}

// SafeMode is the widest mode that a next body could start in, were this one to vanish now.
func (a Agent) SafeMode() Mode {
	f := a.Run.Body.Footer
	if f.Sure() {
		return a.Permission.Mode
	}
	return a.Permission.Mode.inDoubt(f.CanBypass)
}

// sawMode stores the body's mode as it was at a time, and reports whether it was believed. Text on
// a screen or in a hook can be forged, so it turns all checks off only where Shift+Tab could have.
func (l *learner) sawMode(mode Mode, at time.Time) bool {
	p := &l.Permission
	f := &l.Run.Body.Footer
	f.ClaimsBypass = mode == ModeBypass && !f.CanBypass && p.Mode != ""
	if f.ClaimsBypass {
		return false
	}
	if p.Mode != "" && mode != p.Mode {
		p.NarrowedFrom = ""
	}
	// A mode that install asked for is older than what a person has done since.
	if p.Next != "" && p.Mode.Wider(mode) {
		p.Next = Narrower(p.Next, mode)
	}
	p.Mode = mode
	f.Newest = KnownAt(mode, at)
	f.First = cmp.Or(f.First, mode)
	f.CanBypass = f.CanBypass || mode == ModeBypass
	return true
}

// sawFooter takes the mode from a screen, which is "" where the footer was hidden.
func (l *learner) sawFooter(mode Mode, at time.Time) {
	b := &l.Run.Body
	exiting := b.Leaving != Staying || b.Phase == PhaseEnding
	believed := mode != "" && l.sawMode(mode, at)
	if believed {
		b.Footer.settle(at, l.o.Now)
	} else if !exiting && !l.asksAlone() {
		b.Footer.doubt(at)
	}
}

// linked reports whether a phone may be able to change the mode.
func (l *learner) linked() bool { return l.o.Report.Link != "" || l.Run.linkUp() }

// asksAlone reports whether the footer is hidden by the agent's own question, whose hook gave
// the mode, with no phone to change it meanwhile.
func (l *learner) asksAlone() bool {
	return l.Run.Body.Said == Blocked && !l.o.Report.Menu && !l.linked()
}

// hookDelay is how much older than its process the facts in a hook can be.
const hookDelay = 2 * time.Second

func (l *learner) hookMode(h Hook) {
	f := &l.Run.Body.Footer
	current := l.Permission.Mode
	f.Witnessed = f.Witnessed || h.Event == HookStatus
	switch {
	case h.Event == HookLost:
		f.doubt(h.At)
	case f.Newest.After(h.At, l.o.Now):
		// A late hook changes nothing. One with a narrower mode is reason to look at the footer again.
		if h.Mode != "" && current.Wider(h.Mode) {
			f.doubt(l.o.Now)
		}
	case h.Event == HookStatus:
		l.sawFooter(h.Mode, h.At)
	case h.Mode == "":
	case h.Mode.Wider(current) && f.Newest.After(h.At.Add(-hookDelay), l.o.Now):
		f.doubt(h.At)
	default:
		believed := l.sawMode(h.Mode, h.At)
		if !believed {
			f.doubt(h.At)
		} else if !l.linked() { // with a phone, the mode can change under whatever hid the footer
			f.settle(h.At, l.o.Now)
		}
	}
}

// liveMode follows the mode of a body that runs.
func (l *learner) liveMode() {
	f := &l.Run.Body.Footer
	o := l.o
	if !o.Traits.Modes || !l.Run.Body.WasReady() {
		return
	}
	f.Witnessed = f.Witnessed || o.Keys == KeysQuiet
	if o.Screen.Read {
		l.sawFooter(o.Screen.Mode, o.Now)
	}
	hiddenFromPhone := o.Report.State == Blocked && l.linked()
	if o.Keys == KeysRecent || hiddenFromPhone || o.Report.Menu {
		f.doubt(o.Now)
	}
}

// modeAtEnd settles the mode that the next body starts in.
func (l *learner) modeAtEnd() {
	b := &l.Run.Body
	p := &l.Permission
	o := l.o
	if !o.Traits.Modes || !b.WasReady() {
		return
	}
	p.NarrowedFrom = ""
	if !b.Footer.Witnessed {
		b.Footer.doubt(b.Started)
	}
	if l.mayHaveChangedUnseen() {
		b.Footer.doubt(latest(b.Footer.Newest.At, b.Started))
	}
	if o.Keys == KeysRecent {
		b.Footer.doubt(o.Now.Add(-time.Second))
	}
	switch {
	case o.Screen.Mode != "":
		l.sawFooter(o.Screen.Mode, o.Now)
	case leftInOrder(*b, o.Exit):
		l.exitMode()
	case o.Screen.Read && o.Keys == KeysUnwatched:
		l.sawFooter("", o.Now)
	}
	last := p.Mode
	p.Mode = cmp.Or(l.SafeMode(), ModeManual)
	if last != p.Mode {
		p.NarrowedFrom = last
	}
	if last == "" {
		l.tell(EventNote, "the body left no trace of its permission mode, so the next one starts in manual")
	} else if !b.Footer.Sure() {
		l.caution(CautionMode, "")
	}
}

// mayHaveChangedUnseen reports whether a body that has died had a way to change its mode that left
// no trace: keys that no guard watched and no hook told of, or a phone while the footer was hidden.
func (l *learner) mayHaveChangedUnseen() bool {
	b := l.Run.Body
	o := l.o
	if !l.linked() {
		return o.Exit.Unwatched && !b.Hooked
	}
	hidden := l.Run.Turn.Asking != "" || o.Report.State == Blocked
	return hidden || !b.Hooked || o.Exit.Unwatched
}

func leftInOrder(b Body, exit Exit) bool {
	const hangUp, terminated = 129, 143
	orderlyStatus := exit.Status == 0 || exit.Status == hangUp || exit.Status == terminated
	byStatus := exit.Pane && orderlyStatus
	began := b.Leaving != Staying || byStatus
	return began && exit.Signal == 0 && !exit.Rebooted
}

// exitMode takes the transcript's word. That settles a doubt only if it was written since.
func (l *learner) exitMode() {
	f := l.Run.Body.Footer
	recorded := l.o.Recorded
	mode := recorded.Mode
	if recorded.None {
		mode = f.First
	}
	switch {
	case mode == "" || !l.HoldsPin():
	case f.Sure() && recorded.Mode != "":
		if narrower := Narrower(l.Permission.Mode, recorded.Mode); narrower.Reach(f.CanBypass) != ModeBypass {
			l.sawMode(narrower, l.o.Now)
		}
	case !f.Sure() && recorded.Written.After(f.Doubt):
		l.sawFooter(mode, l.o.Now)
	}
}

// FooterDue is how soon to look at the footer again, or 0. What hid it may pass with no event, as at start-up.
func FooterDue(b Body, now time.Time) time.Duration {
	const look, last = 500 * time.Millisecond, 10 * time.Second
	if b.Footer.Sure() || b.Said == Blocked || !within(b.Footer.Doubt, last, now) {
		return 0
	}
	return look
}

// MayBypass reports whether Claude Code may count the agent as bypassing permissions, now or at
// its next launch. It does so in plan mode too, where bypass is within reach.
func (a Agent) MayBypass() bool {
	f := a.Run.Body.Footer
	mode := cmp.Or(a.Permission.Mode, a.Spec.Mode)
	if mode == ModeBypass || a.Permission.Next == ModeBypass || f.ClaimsBypass {
		return true
	}
	nearBypass := mode == ModePlan || a.Permission.Next == ModePlan || !f.Sure()
	return f.CanBypass && nearBypass
}
