package core

import (
	"slices"
	"strings"
)

// These are the decisions about a Mac. They take its facts as arguments, so that any system tests them.

// MacOS is that system's name, as Go has it.
const MacOS = "darwin"

// Protected reports whether the system guards a folder with a privacy dialog.
func Protected(system, home, folder string) bool {
	guarded := []string{"/Volumes"}
	for _, name := range []string{"Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"} {
		guarded = append(guarded, home+"/"+name)
	}
	within := func(top string) bool { return strings.HasPrefix(strings.ToLower(folder+"/"), strings.ToLower(top+"/")) }
	return system == MacOS && slices.ContainsFunc(guarded, within)
}

// MayBeGitStub reports whether a git may only open a dialog that offers the developer tools.
func MayBeGitStub(system, path string) bool { return system == MacOS && path == "/usr/bin/git" }

// Seat is what is known of a live body's pane.
type Seat struct {
	// Terminal is the kernel's word that it has one, which macOS does not take back when that is closed.
	Terminal bool
	// Parent is the process above it, which began as the tmux server.
	Parent int
	// ClosedBy is the server that was seen to close the pane, or 0.
	ClosedBy int
}

// Lost reports whether the body has outlived its pane.
func (s Seat) Lost(system string) bool {
	serverGone := system == MacOS && s.Parent == 1
	closed := s.ClosedBy != 0 && s.ClosedBy == s.Parent
	return !s.Terminal || serverGone || closed
}

// Mac is what doctor can find out about one.
type Mac struct {
	// Release is the version of macOS, such as 15.1.
	Release string
	// Launchd means that it runs the guard, and SharedTmux that the agents are in the user's own tmux server.
	Launchd, SharedTmux bool
	// Notifies means that desktop notifications are on, and MayNotify that Script Editor, which shows them, is known to the system.
	Notifies, MayNotify bool
}

// LetNotify is the fix for notifications that macOS drops without a word.
const LetNotify = `open Script Editor, run: display notification "hello", and allow its notifications`

// Check names what macOS withholds without an error.
func (m Mac) Check(f *Findings) {
	if m.Launchd && m.SharedTmux && m.Release != "" && !Older(m.Release, "15") {
		f.Add(Note, "network", "in a tmux server that the guard has started, agents and your own shells may be refused the local network",
			"allow waterbear under Privacy & Security, Local Network, in System Settings; or set tmux_socket, to keep your own tmux apart")
	}
	if m.Notifies && !m.MayNotify {
		f.Add(Note, "notify", "macOS shows no notification until Script Editor may notify, which is not on record", LetNotify)
	}
}
