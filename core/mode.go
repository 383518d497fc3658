package core

import (
	"cmp"
	"slices"
)

// Mode is a Claude Code permission mode, spelt as its command line takes it.
type Mode string

// The permission modes.
const (
	ModePlan        Mode = "plan"
	ModeDontAsk     Mode = "dontAsk"
	ModeManual      Mode = "manual"
	ModeAcceptEdits Mode = "acceptEdits"
	ModeAuto        Mode = "auto"
	ModeBypass      Mode = "bypassPermissions"
)

// Modes lists the permission modes from the narrowest to the widest.
var Modes = []Mode{ModePlan, ModeDontAsk, ModeManual, ModeAcceptEdits, ModeAuto, ModeBypass}

// ParseMode returns "" for a mode that it does not know. Hooks call manual "default".
func ParseMode(s string) Mode {
	if s == "default" {
		return ModeManual
	}
	if i := slices.Index(Modes, Mode(s)); i >= 0 {
		return Modes[i]
	}
	return ""
}

// Wider reports whether m permits more than other. For what plan mode can still do, see Reach.
func (m Mode) Wider(other Mode) bool { return slices.Index(Modes, m) > slices.Index(Modes, other) }

// Narrower returns the stricter of two modes, ignoring one that is unknown.
func Narrower(a, b Mode) Mode {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	if a.Wider(b) {
		return b
	}
	return a
}

// ResumedMode is the mode for a conversation that no body of ours has held: the one that its
// last holder showed as it was ended, or else the narrowest that its transcript ends with.
// A screen can be forged, so it never switches all checks off.
func ResumedMode(lastRow, recorded, shown Mode) Mode {
	if shown != "" && shown != ModeBypass {
		return shown
	}
	return cmp.Or(Narrower(lastRow, recorded), ModeManual)
}

// Reach is the widest mode whose commands this one can run unasked. Plan mode leaves commands
// to auto mode's classifier and, where bypassPermissions is allowed, checks nothing.
func (m Mode) Reach(bypassAllowed bool) Mode {
	switch {
	case m != ModePlan:
		return m
	case bypassAllowed:
		return ModeBypass
	}
	return ModeAuto
}

// inDoubt is the mode to go on in when this one may have been changed. Where plan mode checks nothing, manual is the safer.
func (m Mode) inDoubt(bypassAllowed bool) Mode {
	if m.Reach(bypassAllowed) == ModeBypass {
		return ModeManual
	}
	return Narrower(m, ModeManual)
}
