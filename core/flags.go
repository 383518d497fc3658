package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"
)

// PermissionFlags follows the permissions of a kind without modes. A flag such as --yolo would undo
// whatever a person has narrowed in the session, so a resume gets it only on proof that nothing was.
type PermissionFlags struct {
	// Withheld means that the body was started without them.
	Withheld bool `json:"withheld,omitzero"`
	// First and Last are what its screen has said of its permissions, where it says anything.
	First string `json:"first,omitzero"`
	Last  string `json:"last,omitzero"`
}

// FlagKind is a kind without modes, whose arguments can set its permissions.
type FlagKind interface {
	// PermissionFlags picks those arguments out.
	PermissionFlags(args []string) []string
}

// permissionFlags follows what the screen says, and tells a person once that flags have been withheld.
func (l *learner) permissionFlags() {
	f := &l.Run.Body.Flags
	p := &l.Permission
	if l.o.Screen.Indicator != "" {
		f.Last = l.o.Screen.Indicator
		f.First = cmp.Or(f.First, f.Last)
	}
	narrowed := f.Withheld && len(l.o.PermissionFlags) > 0 && !l.o.Traits.Remembers
	if narrowed && p.Withheld == "" && !p.GiveFlags {
		p.Withheld = shellquote.Join(l.o.PermissionFlags...)
		l.alert(fmt.Sprintf("it has come back without %s, since you may have narrowed its permissions in the session. To allow that again: waterbear install %s -- %s",
			p.Withheld, l.Name, shellquote.Join(RedactArgs(l.Spec.Args)...)))
	}
}

// flagsAtEnd decides whether the next body gets the flags. Only the dead body's own screen is proof that nothing was changed.
func (l *learner) flagsAtEnd() {
	f := l.Run.Body.Flags
	switch {
	case l.Permission.GiveFlags:
	case f.Last != f.First:
		l.caution(CautionMode, "")
	case l.o.Screen.Indicator != "" && !f.Withheld:
		l.Permission.GiveFlags = true
	}
}

// permissionFlags lets a person's arguments reach the next resume: new ones, or ones that were withheld.
func (r *resolver) permissionFlags(kind FlagKind) {
	a := &r.Agent
	before := kind.PermissionFlags(r.Old.Spec.Args)
	after := kind.PermissionFlags(a.Spec.Args)
	repeated := r.req.Args != nil && !r.req.Edit && a.Permission.Withheld != ""
	wanted := repeated || !slices.Equal(before, after)
	if !wanted || !r.f.Origin.Actor.Person {
		return
	}
	a.Permission.GiveFlags = true
	r.Outdates = r.Outdates || repeated
	if r.Traits.Remembers && len(after) == 0 && a.Pin.Spoken {
		r.note(fmt.Sprintf("Note: %s restores the permissions that its conversation had, so leaving out %s narrows nothing. Give narrower flags, or change them in the session.",
			a.Spec.Kind, shellquote.Join(before...)))
	}
}
