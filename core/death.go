package core

import (
	"cmp"
	"strings"
	"time"
)

// death closes the record of a body that is gone.
func (l *learner) death() {
	o := l.o
	t := &l.Run.Turn
	end := deathOf(l.Run.Body, o)
	end.Detail = l.Spec.Environ().Redact(end.Detail)
	l.modeAtEnd()
	l.flagsAtEnd()
	l.cautionsAtEnd()
	if o.Traits.Transcripts {
		l.Todo.UnreadSince = cmp.Or(l.Todo.UnreadSince, l.Run.Body.Started)
	}

	event := l.Event(o.Now, EventEnded, end.Words())
	if end.Crash() {
		event.Type = EventDied
		event.Screen = l.Spec.Environ().Redact(o.Screen.Text)
		l.Run.crashed(o.Now)
	}
	if o.Exit.Rebooted || o.Exit.Unwitnessed {
		l.Run.forgive()
	}
	l.events = append(l.events, event)
	switch cut := t.Open() && !t.Continued && end.Unasked() && o.Traits.Wakes; {
	case cut && o.Exit.Rebooted:
		t.Cut = latest(t.Began, o.Tail.Updated)
	case cut:
		t.Cut = o.Now
	}
	l.loseWork(end)
	if b := l.Run.Body; l.Installed() && !o.Exit.Rebooted {
		l.Todo.Remains = Remains{Token: b.Token, Group: b.Process.PID}
	}
	t.Phase = TurnOver
	t.Asking = ""
	t.Unwritten = time.Time{}
	l.Run.Body = Body{}
	l.Run.Last = end
	l.Todo.Restart = Restart{}
}

// reboot forgives the deaths of a shutdown, which ends bodies before it ends the guard.
func (l *learner) reboot() {
	if last := l.Run.Last; last.Boot != "" && last.Boot != l.o.Boot {
		l.Run.forgive()
	}
}

func (r *Run) forgive() {
	r.Deaths = nil
	r.Looping = false
}

func (r *Run) crashed(now time.Time) {
	r.Deaths = append(r.Deaths[max(len(r.Deaths)-maxStreak, 0):], now)
	r.Looping = r.Looping || IsCrashLoop(r.Deaths)
}

// deathOf tells a crash from an ending that somebody asked for.
func deathOf(b Body, o Observation) Death {
	end := Death{At: o.Now, InPlace: o.Exit.Pane, Boot: o.Boot}
	clean := o.Exit.Pane && o.Exit.Status == 0 && o.Exit.Signal == 0
	quitLater := clean && !within(b.Started, steady, o.Now)
	switch {
	case b.End.Why == ReasonOrphaned:
		end.Cause = CausePaneClosed
	case b.End.Due():
		end.Cause = CauseEnded
		end.End = b.End
		end.InPlace = false
	case o.Exit.Rebooted:
		end.Cause = CauseReboot
	case b.Phase == PhaseLaunching:
		end.Cause = CauseInterrupted
	case b.Leaving == LeavingQuit || quitLater:
		end.Cause = CauseQuit
	case !o.Exit.Pane:
		end.Cause = CausePaneClosed
	case o.Exit.Signal != 0:
		end.Cause = CauseSignal
		end.Code = o.Exit.Signal
	default:
		end.Cause = CauseExit
		end.Code = o.Exit.Status
		if b.Leaving == Staying || !b.WasReady() {
			end.Detail = Excerpt(cmp.Or(o.Screen.Dialog, lastLine(o.Screen.Text)), 160)
		}
	}
	return end
}

// lastLine takes the line before too, if the last is only an aside to it.
func lastLine(text string) string {
	text = strings.TrimSpace(text)
	at := strings.LastIndexByte(text, '\n')
	if strings.HasPrefix(text[at+1:], "(") && at > 0 {
		at = strings.LastIndexByte(text[:at], '\n')
	}
	return text[at+1:]
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
