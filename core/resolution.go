package core

import (
	"fmt"
	"slices"
	"strings"
)

// Resolution is what an install would store and do.
type Resolution struct {
	Agent  Agent
	Traits Traits
	// Old is the record before, which has no ID for a new agent.
	Old Agent
	// Caller is the session, not a body, that holds the conversation and asked for this.
	Caller Session
	// Self is set when the request comes from the agent's own body.
	Self bool
	// Bash is the bash waterbear's job that this replaces, if it has a Name.
	Bash BashJob
	// Secrets names the credentials that are new in the record.
	Secrets []string
	Notes   []string
	// Sharing warns of another agent in the same checkout.
	Sharing []string
	// Arrival is the cargo of an agent that comes from another machine.
	Arrival *Cargo
	// Overrides are the flags that win over what was chosen in the session.
	Overrides Flags
	// Outdates means that a running body must be restarted, though its digest would not show that.
	Outdates bool
}

// IsNew reports whether the install creates the agent.
func (r Resolution) IsNew() bool { return r.Old.ID == "" }

// Changes names the settings that the install alters.
func (r Resolution) Changes() (changed []string) {
	a := r.Old.Spec
	b := r.Agent.Spec
	for _, c := range []struct {
		name string
		same bool
	}{
		{"title", a.Title == b.Title}, {"folder", a.Dir == b.Dir}, {"program", a.Program == b.Program},
		{"arguments", slices.Equal(a.Args, b.Args)}, {"permission mode", a.Mode == b.Mode},
		{"wake", a.Wake == b.Wake}, {"resume wake", a.ResumeWake == b.ResumeWake}, {"doorbell", a.Doorbell == b.Doorbell},
		{"resume", a.NoResume == b.NoResume}, {"chain", a.NoChain == b.NoChain}, {"network check", a.Network == b.Network},
		{"environment", slices.Equal(a.Environ(), b.Environ())}, {"conversation", r.Old.Pin.ID == r.Agent.Pin.ID},
	} {
		if !c.same {
			changed = append(changed, c.name)
		}
	}
	return changed
}

// Install puts a resolution into the agent's current record, which may have learned more since.
func (a *Agent) Install(r Resolution) {
	next := r.Agent
	old := r.Old
	if movedMeanwhile := a.Spec.Dir != old.Spec.Dir; movedMeanwhile && next.Spec.Dir == old.Spec.Dir {
		next.Spec.Dir = a.Spec.Dir
	}
	a.Todo.Retitle = a.Todo.Retitle || r.retitles()
	a.Spec = next.Spec
	if next.Pin.ID != old.Pin.ID {
		a.MovePin(next.Pin.ID, next.Pin.Why, next.Pin.Since)
		a.Pin = next.Pin
	}
	takeIfChanged(&a.Run.Account, old.Run.Account, next.Run.Account)
	takeIfChanged(&a.Todo.Handover, old.Todo.Handover, next.Todo.Handover)
	takeIfChanged(&a.Todo.Takeover, old.Todo.Takeover, next.Todo.Takeover)
	takeIfChanged(&a.Permission.GiveFlags, old.Permission.GiveFlags, next.Permission.GiveFlags)
	a.Todo.Deferred.Wake = a.Todo.Deferred.Wake && a.Spec.ResumeWake != ""
	takeIfChanged(&a.Permission.Next, old.Permission.Next, next.Permission.Next)
	a.Choices, _ = a.Choices.without(r.Overrides)
	if r.Outdates {
		a.Run.Body.Digest = ""
	}
	if r.Arrival != nil {
		a.arrive(*r.Arrival, next.Move)
	}
	a.Want = next.Want
	if a.Want == WantRunning {
		a.Ask()
	}
}

// retitles reports whether a remote session may exist under another title.
func (r Resolution) retitles() bool {
	takesOver := r.Agent.Pin.ID != r.Old.Pin.ID && r.Agent.Pin.ID != ""
	renamed := !r.IsNew() && r.Old.Spec.Title != r.Agent.Spec.Title
	wanted := takesOver || renamed
	return r.Traits.Remote && wanted
}

func takeIfChanged[T comparable](field *T, old, next T) {
	if next != old {
		*field = next
	}
}

// Event is the line for the agent's history, if the install is worth one.
func (r Resolution) Event() (text string, ok bool) {
	if r.IsNew() || !r.Old.Installed() {
		return "in " + r.Agent.Spec.Dir, true
	}
	changes := r.Changes()
	return "changed: " + strings.Join(changes, ", "), len(changes) > 0
}

// Opening begins an install's report. record is the file that holds the agent's secrets.
func (r Resolution) Opening(record string) (lines []string) {
	name := r.Agent.Name
	if changes := r.Changes(); r.IsNew() || !r.Old.Installed() {
		lines = append(lines, "Installed "+name+".")
	} else if len(changes) > 0 {
		lines = append(lines, fmt.Sprintf("Updated %s: %s.", name, strings.Join(changes, ", ")))
	}
	return slices.Concat(lines, r.secretsLine("Saved", record), r.Notes, r.Sharing)
}

// DryRun is Opening for an install that changes nothing.
func (r Resolution) DryRun(record string) (lines []string) {
	a := r.Agent
	if changes := r.Changes(); r.IsNew() {
		lines = append(lines, fmt.Sprintf("Would install %s in %s.", a.Name, a.Spec.Dir))
	} else if len(changes) > 0 {
		lines = append(lines, fmt.Sprintf("Would update %s: %s.", a.Name, strings.Join(changes, ", ")))
	}
	lines = slices.Concat(lines, r.secretsLine("Would save", record), r.Notes, r.Sharing)
	if r.Bash.Label != "" {
		lines = append(lines, "Would unload the bash waterbear's job "+r.Bash.Label+".")
	}
	return lines
}

func (r Resolution) secretsLine(verb, record string) []string {
	if len(r.Secrets) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s %s in %s, which only you can read.", verb, strings.Join(r.Secrets, " and "), record)}
}

// Closing ends an install's report: how to reach the agent, and which conversation it is.
func (r Resolution) Closing(s Sight, card TwinCard, guard GuardView) (lines []string) {
	a := s.Agent
	v := s.View
	say := func(on bool, line string) {
		if on {
			lines = append(lines, line)
		}
	}
	caller := a.Todo.Handover.Caller.PID
	say(r.Bash.Label != "", "It was taken over from the bash waterbear, whose job "+r.Bash.Label+" is unloaded.")
	say(caller != 0, fmt.Sprintf("When the present turn is over, that Claude Code (pid %d) is closed and the same conversation carries on in tmux. There is nothing else to do.", caller))
	say(a.Want == WantStopped && r.Caller.Conversation != "", "This session was left alone. Once you have quit it, start the agent.")
	if app := SurfaceOf(r.Caller.Entrypoint).App(); app != "" {
		for _, f := range card.Fields() {
			say(true, fmt.Sprintf("  %-14s %s", f.Label, f.Value))
		}
		say(true, fmt.Sprintf("Tell your person: this window in %s is retired, so don't type here again. I now live in tmux as %q, and this same conversation goes on there.", app, a.Spec.Title))
	}
	say(guard.Service == ServiceEmbedded, "The guard runs without a service manager, so it does NOT survive a reboot. After one, run: waterbear guard start")
	reach := "Reach it with: waterbear attach " + a.Name
	switch {
	case v.Remote == Unavailable || a.Run.Link.Ended():
	case a.Todo.Retitle:
		reach += fmt.Sprintf("; or in the Claude app, under Code. The title %q has not reached the app yet; it is sent once the agent is connected and idle", a.Spec.Title)
	default:
		reach += fmt.Sprintf("; or in the Claude app, under Code, as %q", a.Spec.Title)
	}
	say(true, reach)
	say(v.Remote == Unavailable && r.Traits.Remote, fmt.Sprintf("It cannot be reached from a phone: %s.", v.RemoteDetail))
	say(!r.Traits.Shell, r.conversationLine(s, card))
	return lines
}

// Brief is an install's report in a line or two.
func (r Resolution) Brief(s Sight, card TwinCard) []string {
	line := "Installed " + s.Agent.Name + "."
	switch {
	case s.Agent.Todo.Handover.Caller.PID != 0:
		line += " It moves into tmux when its turn is over."
	case !r.Traits.Shell:
		line += " " + r.conversationLine(s, card)
	}
	return append([]string{line}, r.Sharing...)
}

func (r Resolution) conversationLine(s Sight, card TwinCard) string {
	pin := s.Agent.Pin
	unused := !pin.Spoken && pin.Why == PinNew
	justMinted := s.View.Fresh && pin.ID != r.Old.Pin.ID && r.Caller.Conversation == ""
	switch {
	case pin.ID == "":
		return "Conversation: FRESH, with no history. It gets its id when it starts."
	case unused || justMinted:
		return "Conversation: " + pin.ID + ", FRESH, with no history."
	case card.FirstMessage == "":
		return "Conversation: " + pin.ID
	}
	return fmt.Sprintf("Conversation: %s, which began \"%s\"", pin.ID, Excerpt(string(card.FirstMessage), 60))
}

// Config lists the settings as --print-config prints them, which is the bash waterbear's form.
// record is the file that holds the pin.
func (r Resolution) Config(record string) []Field {
	a := r.Agent
	resume := "1"
	if a.Spec.NoResume {
		resume = "0"
	}
	return []Field{
		{"NAME", a.Name}, {"TITLE", a.Spec.Title}, {"WORKDIR", a.Spec.Dir}, {"WAKE", a.Spec.Wake}, {"RESUME", resume},
		{"RESUME_WAKE", a.Spec.ResumeWake}, {"DOORBELL", a.Spec.Doorbell}, {"SESSION_FILE", record},
	}
}
