package core

import (
	"testing"
)

func TestProtected(t *testing.T) {
	for folder, want := range map[string]bool{
		"/Users/me/Documents": true, "/users/me/desktop/app": true, "/Users/me/Library/Mobile Documents/com~apple~CloudDocs/app": true,
		"/Users/me/Library/CloudStorage/Dropbox": true, "/Volumes/disk/app": true, "/Users/me/Documents2": false, "/Users/me/code": false,
	} {
		if Protected(MacOS, "/Users/me", folder) != want || Protected("linux", "/Users/me", folder) {
			t.Errorf("%s: want %t, and only on macOS", folder, want)
		}
	}
}

func TestALostSeat(t *testing.T) {
	for seat, want := range map[Seat]bool{
		{Terminal: true, Parent: 50}: false, {Parent: 50}: true, {Terminal: true, Parent: 1}: true,
		{Terminal: true, Parent: 50, ClosedBy: 50}: true, {Terminal: true, Parent: 50, ClosedBy: 60}: false, {Terminal: true}: false,
	} {
		if seat.Lost(MacOS) != want {
			t.Errorf("%+v: want %t", seat, want)
		}
	}
	if (Seat{Terminal: true, Parent: 1}).Lost("linux") {
		t.Error("tmux can be a container's first process")
	}
}

func TestWhatAMacWithholds(t *testing.T) {
	for mac, want := range map[Mac]string{
		{Release: "15.0.1", Launchd: true, SharedTmux: true}: "network", {Release: "26.1", Launchd: true, SharedTmux: true, Notifies: true}: "networknotify",
		{Release: "14.7", Launchd: true, SharedTmux: true}: "", {Release: "15.1", Launchd: true}: "", {Notifies: true, MayNotify: true}: "",
	} {
		var f Findings
		mac.Check(&f)
		got := ""
		for _, finding := range f.List {
			got += finding.Check
		}
		if got != want {
			t.Errorf("%+v: got %q", mac, got)
		}
	}
}
