package core

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"
	"time"
)

// death closes the record of a body that is gone.
func (l *learner) death() {
	b := l.Run.Body
	o := l.o
	t := &l.Run.Turn
	end := endingOf(b, o)
	end.Cause = l.Spec.Environ().Redact(end.Cause)
	l.modeAtEnd()

	what := EventEnded
	if end.Crash {
		what = EventDied
		l.Run.crashed(o.Now)
	}
	if o.Exit.Rebooted {
		l.Run.Deaths = nil
		l.Run.Looping = false
	}
	if t.Open && !t.Continued && (end.Crash || o.Exit.Rebooted) {
		t.Cut = latest(t.Began, o.Tail.Updated)
	}
	t.Open = false
	t.Asking = ""
	t.Unanswered = false
	t.Unwritten = time.Time{}
	l.Run.Body = Body{}
	l.Run.Last = end
	l.Todo.Restart = Restart{}

	event := l.Event(o.Now, what, end.Cause)
	if end.Crash {
		event.Screen = l.Spec.Environ().Redact(o.Screen.Text)
	}
	l.events = append(l.events, event)
}

func (r *Run) crashed(now time.Time) {
	r.Deaths = append(r.Deaths[max(len(r.Deaths)-maxStreak, 0):], now)
	r.Looping = r.Looping || IsCrashLoop(r.Deaths)
}

// endingOf tells a crash from an ending that somebody asked for.
func endingOf(b Body, o Observation) Ending {
	end := Ending{At: o.Now, InPlace: o.Exit.Pane}
	clean := o.Exit.Pane && o.Exit.Status == 0 && o.Exit.Signal == 0
	switch {
	case b.EndWhy != "":
		end.Cause = b.EndWhy
		end.InPlace = false
	case o.Exit.Rebooted:
		end.Cause = "the machine restarted"
	case b.Process.PID == 0:
		end.Cause = "its launch was interrupted"
	case b.Left == "prompt_input_exit" || b.Left == "logout" || clean && !within(b.Started, steady, o.Now):
		end.Cause = "it was quit"
	case !o.Exit.Pane:
		end.Cause = "its tmux pane or server was closed"
		end.Crash = true
	case o.Exit.Signal != 0:
		end.Cause = fmt.Sprintf("signal %d (%s)", o.Exit.Signal, syscall.Signal(o.Exit.Signal))
		end.Crash = true
	default:
		end.Cause = fmt.Sprintf("exit status %d", o.Exit.Status)
		end.Crash = true
		if last := cmp.Or(o.Screen.Dialog, lastLine(o.Screen.Text)); last != "" && (b.Left == "" || b.Ready.IsZero()) {
			end.Cause += ": " + Excerpt(last, 160)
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
