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

func (l *learner) indicator() {
	if f := &l.Run.Body.Flags; l.o.Screen.Indicator != "" {
		f.Last = l.o.Screen.Indicator
		f.First = cmp.Or(f.First, f.Last)
	}
}

// flagsAtEnd decides whether the next body gets the flags. Only the dead body's own screen is proof.
func (l *learner) flagsAtEnd() {
	b := l.Run.Body
	p := &l.Permission
	f := b.Flags
	if !b.WasReady() || !l.Pin.Spoken || l.Spec.NoResume || !l.Installed() || l.o.Traits.Remembers {
		return
	}
	hadFlags := len(l.o.PermissionFlags) > 0 && !f.Withheld
	unchanged := l.o.Screen.Indicator != "" && f.Last == f.First
	if hadFlags && unchanged {
		p.GiveFlags = true
	}
	if f.Last != f.First && !p.GiveFlags {
		l.caution(CautionMode, "")
	}
	if hadFlags && !p.GiveFlags {
		p.Withheld = shellquote.Join(l.o.PermissionFlags...)
		l.alert(fmt.Sprintf("it comes back without %s, since you may have narrowed its permissions in the session. To allow that again: waterbear install %s -- %s",
			p.Withheld, l.Name, shellquote.Join(RedactArgs(l.Spec.Args)...)))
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
