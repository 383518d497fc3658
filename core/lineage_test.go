package core

import (
	"fmt"
	"testing"
	"time"
)

func TestTip(t *testing.T) {
	talk := func(id string, minute int, e Evidence) Relative {
		at := epoch.Add(time.Duration(minute) * time.Minute)
		return Relative{ID: id, Entrypoint: "cli", Born: at, Spoke: at, Evidence: e}
	}
	a := talk("a", 0, Evidence{Root: "r"})
	copied := talk("b", 1, Evidence{Root: "r", CopiedFrom: "a", Shared: true})
	whole := copied
	whole.Whole = true
	for _, c := range []struct {
		name, want string
		all        []Relative
		chats      []DesktopChat
	}{
		{"continued-in", "b []", []Relative{talk("a", 0, Evidence{ContinuedIn: "b"}), talk("b", 1, Evidence{StartedAs: "a", Shared: true})}, nil},
		{"a chain of hand-overs", "c []", []Relative{a, talk("b", 1, Evidence{HandedFrom: "a"}), talk("c", 2, Evidence{HandedFrom: "b"})}, nil},
		{"a missing successor", " []", []Relative{talk("a", 0, Evidence{ContinuedIn: "b"})}, nil},
		{"a successor with no messages", " []", []Relative{talk("a", 0, Evidence{ContinuedIn: "b"}), {ID: "b"}}, nil},
		{"a cycle", " [b]", []Relative{talk("a", 0, Evidence{ContinuedIn: "b"}), talk("b", 0, Evidence{ContinuedIn: "a"})}, nil},
		{"/branch", " []", []Relative{a, talk("b", 1, Evidence{ForkedFrom: "a"})}, nil},
		{"a fork of a compacted conversation", " []", []Relative{a, talk("b", 1, Evidence{HandedFrom: "a", Shared: true})}, nil},
		{"an unmarked copy", " []", []Relative{a, talk("b", 1, Evidence{Root: "r"})}, nil},
		{"/clear", " []", []Relative{a, talk("b", 1, Evidence{StartedAs: "a"})}, nil},
		{"two continuations", " [b c]", []Relative{a, talk("b", 1, Evidence{HandedFrom: "a"}), talk("c", 2, Evidence{HandedFrom: "a"})}, nil},
		{"a parent that went on", " [b]", []Relative{talk("a", 5, Evidence{}), talk("b", 1, Evidence{HandedFrom: "a"})}, nil},
		{"a Desktop copy, unexplained", " [b]", []Relative{a, copied}, nil},
		{"a Desktop copy that lacks the last turn", " [b]", []Relative{a, copied}, []DesktopChat{{Conversation: "b", Prior: []string{"a"}}}},
		{"a Desktop copy, reopened", "b []", []Relative{a, whole}, []DesktopChat{{Conversation: "b", Prior: []string{"a"}}}},
		{"a Desktop copy, forked", " []", []Relative{a, copied}, []DesktopChat{{Conversation: "b", ForkedFrom: "local_a"}}},
	} {
		tip := TipOf("a", c.all, FamilyOf(c.all, c.chats))
		if got := fmt.Sprint(tip.ID, " ", tip.Candidates); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyDesktopMakesATwin(t *testing.T) {
	a, o := up()
	chat := func(archived bool) []DesktopChat { return []DesktopChat{{Conversation: "pin", Archived: archived}} }
	for _, c := range []struct {
		facts TwinFacts
		want  Twin
	}{
		{TwinFacts{Entrypoint: "cli"}, TwinNone},
		{TwinFacts{Entrypoint: ""}, TwinNone},
		{TwinFacts{Entrypoint: "sdk-cli", LastForeign: epoch}, TwinNone},
		{TwinFacts{Entrypoint: "claude-vscode", Holders: holder("claude-vscode", Idle)}, TwinNone},
		{TwinFacts{Entrypoint: "claude-desktop"}, TwinPossible},
		{TwinFacts{Entrypoint: "claude-desktop", Chats: chat(true)}, TwinNone},
		{TwinFacts{Entrypoint: "cli", Chats: chat(false)}, TwinPossible},
		{TwinFacts{Entrypoint: "cli", LastDesktop: ago(time.Minute)}, TwinLive},
		{TwinFacts{Entrypoint: "cli", Holders: holder("local-agent", Idle)}, TwinLive},
	} {
		if got := CardOf(a, o, c.facts).Twin; got != c.want {
			t.Errorf("%+v: got %s, want %s", c.facts, got, c.want)
		}
	}
}
