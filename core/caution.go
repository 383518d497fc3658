package core

import (
	"fmt"
	"slices"
	"strings"
)

// CautionReason is why a body may do what the person would not have let its predecessor do.
type CautionReason string

// The reasons for caution.
const (
	NoCaution CautionReason = ""
	// CautionMode: the permission mode may have been changed out of sight.
	CautionMode CautionReason = "mode"
	// CautionSkill: a skill's hooks, which could block tools, ended with the session.
	CautionSkill CautionReason = "skill"
	// CautionRewind: turns that were taken back are in the conversation again.
	CautionRewind CautionReason = "rewind"
	// CautionUnread: a person's message was lost, and its text is not known.
	CautionUnread CautionReason = "unread"
)

// Caution keeps waterbear from setting an agent to work, until a person speaks to it, or starts it while it runs.
type Caution struct {
	Why CautionReason `json:"why"`
	// Detail names the skills, and is only ever shown.
	Detail string `json:"detail,omitzero"`
	// Told is set once a person has been alerted.
	Told bool `json:"told,omitzero"`
	// Earlier counts the messages that were sent before that alert, and so are no answer to it.
	Earlier int `json:"earlier,omitzero"`
}

// Holds reports whether there is a reason for caution.
func (c Caution) Holds() bool { return c.Why != NoCaution }

// Confirm records that a person has seen the agent as it came back, and wants it to go on.
func (a *Agent) Confirm() { a.Run.Caution = Caution{} }

// prompted ends a caution, unless the prompt is older than it.
func (c *Caution) prompted() {
	if c.Earlier > 0 {
		c.Earlier--
	} else {
		*c = Caution{}
	}
}

func (l *learner) caution(why CautionReason, detail string) {
	last := l.Run.Caution
	repeated := last.Told && last.Why == why && last.Detail == detail && l.Permission.NarrowedFrom == ""
	l.Run.Caution = Caution{Why: why, Detail: detail, Told: repeated, Earlier: max(last.Earlier, l.o.Mail.Words+l.o.Mail.Senders)}
	l.tellCaution()
}

func (l *learner) tellCaution() {
	if c := &l.Run.Caution; c.Holds() && !c.Told && l.Installed() {
		c.Told = true
		l.alert(CautionWords(*l.Agent))
	}
}

// skills notes the skills with blocking hooks that the body has loaded.
func (l *learner) skills() {
	b := &l.Run.Body
	for _, name := range l.o.GuardSkills {
		if !slices.Contains(b.GuardSkills, name) {
			b.GuardSkills = append(slices.Clone(b.GuardSkills), name)
		}
	}
}

// callersSkills names the hooks that have ended with the session which handed its conversation over.
func (l *learner) callersSkills() {
	if l.Todo.Handover.Caller.PID != 0 && !l.Run.Body.Exists() {
		l.lostSkills(l.o.GuardSkills)
	}
}

func (l *learner) lostSkills(names []string) {
	if len(names) > 0 {
		l.caution(CautionSkill, "/"+strings.Join(names, ", /"))
	}
}

// cautionsAtEnd names what a body that has died takes with it, besides its mode.
func (l *learner) cautionsAtEnd() {
	b := l.Run.Body
	l.lostSkills(b.GuardSkills)
	if b.Rewind.Unsaved() && l.HoldsPin() && !l.Spec.NoResume {
		l.caution(CautionRewind, "")
	}
}

// CautionWords says why an agent is not asked to go on, and what to do, or returns "".
func CautionWords(a Agent) string {
	const unseen = "its permission mode may have been changed out of sight just before its last process ended"
	c := a.Run.Caution
	p := a.Permission
	var words string
	switch {
	case !c.Holds():
		return ""
	case c.Why == CautionSkill:
		words = "the hooks of " + c.Detail + " ended with its last process, and block nothing until you run that again"
	case c.Why == CautionRewind:
		words = "Claude Code had not saved your /rewind, so the turns that you took back are in the conversation again"
	case c.Why == CautionUnread:
		words = "it lost what you had sent during a ! command or /compact, which Claude Code does not write down; send that again"
	case p.NarrowedFrom != "":
		words = fmt.Sprintf("it comes back in %s mode, not %s: %s", p.Mode, p.NarrowedFrom, unseen)
	case p.Mode != "":
		words = fmt.Sprintf("it comes back in %s mode, which may be wider than you left it: %s", p.Mode, unseen)
	default:
		words = "its permission mode was changed in the session, and the mode that it comes back in may be wider"
	}
	words += ". It is not asked to go on until you send it a message"
	if a.Want == WantStopped { // a first start only brings it back
		return words
	}
	return words + ", or run: waterbear start " + a.Name
}
