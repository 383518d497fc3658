package core

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Surface is the kind of program that wrote to a conversation.
type Surface string

// The surfaces. An editor is reported as "other".
const (
	SurfaceCLI     Surface = "cli"
	SurfaceDesktop Surface = "desktop"
	SurfaceEditor  Surface = "editor"
	SurfaceOther   Surface = "other"
	SurfaceUnknown Surface = "unknown"
)

// SurfaceOf classifies a Claude Code entrypoint.
func SurfaceOf(entrypoint string) Surface {
	switch entrypoint {
	case "":
		return SurfaceUnknown
	case "cli":
		return SurfaceCLI
	case "claude-desktop", "claude-desktop-3p", "local-agent":
		return SurfaceDesktop
	case "claude-vscode":
		return SurfaceEditor
	}
	return SurfaceOther
}

// App names a surface whose processes are never ended, or returns "".
func (s Surface) App() string {
	switch s {
	case SurfaceDesktop:
		return "Claude Desktop"
	case SurfaceEditor:
		return "an editor"
	}
	return ""
}

// Origin is the surface as JSON output names it.
func (s Surface) Origin() Surface {
	if s == SurfaceEditor {
		return SurfaceOther
	}
	return s
}

// Twin says whether a Desktop chat can still answer as the same conversation.
type Twin string

// The degrees of a twin.
const (
	TwinNone     Twin = "none"
	TwinPossible Twin = "possible"
	TwinLive     Twin = "live"
)

// justWritten is how long after its last row a Desktop chat counts as still writing.
const justWritten = 5 * time.Minute

// DesktopChat is Claude Desktop's own record of a chat.
type DesktopChat struct {
	ID           string
	Conversation string
	// Prior are the conversations that this chat was before, oldest first.
	Prior      []string
	ForkedFrom string
	Title      string
	Archived   bool
	Worktree   string
}

// TwinFacts is the evidence about one conversation's twin.
type TwinFacts struct {
	Entrypoint, FirstMessage       string
	Born, LastForeign, LastDesktop time.Time
	Holders                        []Session
	Chats                          []DesktopChat
}

// TwinCard helps a person find an agent's twin in Claude Desktop.
type TwinCard struct {
	Name             string  `json:"name"`
	SessionID        Text    `json:"session_id"`
	Origin           Surface `json:"origin"`
	Twin             Twin    `json:"twin"`
	Born             Time    `json:"born"`
	FirstMessage     Text    `json:"first_message"`
	LastForeignWrite Time    `json:"last_foreign_write"`
	Behind           bool    `json:"behind"`
	Diverged         bool    `json:"diverged"`
	DesktopTitle     Text    `json:"desktop_title"`
	Writing          bool    `json:"writing"`
	// Worktree is set when archiving the chat would remove the agent's folder.
	Worktree Text `json:"worktree"`
	Branches Text `json:"branches_file"`
	// Holders are the other processes that have the conversation open.
	Holders []SessionView `json:"holders"`
}

// CardOf weighs the evidence for a twin.
func CardOf(a Agent, o Observation, f TwinFacts) TwinCard {
	c := TwinCard{
		Name: a.Name, SessionID: Text(a.Pin.ID), Origin: SurfaceOf(f.Entrypoint).Origin(), Twin: TwinNone,
		Born: At(f.Born), FirstMessage: Text(Excerpt(f.FirstMessage, 200)), LastForeignWrite: At(f.LastForeign),
		Behind: o.Split != InSync, Diverged: o.Split == Diverged, Branches: Text(a.Todo.Branches),
		Writing: within(f.LastDesktop, justWritten, o.Now),
	}
	c.Holders = []SessionView{}
	for _, s := range f.Holders {
		c.Holders = append(c.Holders, s.Summary())
	}
	possible := !f.LastDesktop.IsZero() || c.Origin == SurfaceDesktop
	for _, chat := range f.Chats {
		unrelated := chat.Conversation != a.Pin.ID && !slices.Contains(chat.Prior, a.Pin.ID)
		if a.Pin.ID == "" || unrelated {
			continue
		}
		c.DesktopTitle = Text(Line(chat.Title))
		possible = !chat.Archived
		if possible {
			if chat.Worktree != "" && strings.HasPrefix(a.Spec.Dir+"/", strings.TrimSuffix(chat.Worktree, "/")+"/") {
				c.Worktree = Text(chat.Worktree)
			}
			break
		}
	}
	held := slices.ContainsFunc(f.Holders, func(s Session) bool { return SurfaceOf(s.Entrypoint) == SurfaceDesktop })
	switch {
	case held || c.Writing:
		c.Twin = TwinLive
	case possible:
		c.Twin = TwinPossible
	}
	return c
}

// Field is a labelled line of a card.
type Field struct{ Label, Value string }

// Fields words the card for people.
func (c TwinCard) Fields() []Field {
	fields := []Field{{"conversation", string(c.SessionID)}}
	add := func(on bool, label, value string) {
		if on {
			fields = append(fields, Field{label, value})
		}
	}
	add(c.Born.IsZero(), "born", "not yet: it has no transcript")
	add(!c.Born.IsZero(), "born", fmt.Sprintf("%s, %s", c.Origin.place(), Stamp(c.Born.Time)))
	add(c.FirstMessage != "", "first words", `"`+string(c.FirstMessage)+`"`)
	add(c.DesktopTitle != "", "Desktop title", string(c.DesktopTitle))
	for _, s := range c.Holders {
		add(true, "also open", fmt.Sprintf("%s: pid %d, in %s", s.Origin.place(), s.PID, Line(s.Dir)))
	}
	add(c.LastForeignWrite.IsZero() && !c.Behind, "other surface", "has never written")
	add(c.LastForeignWrite.IsZero() && c.Behind, "other surface", "another terminal has written")
	add(!c.LastForeignWrite.IsZero(), "other surface", "last wrote "+Stamp(c.LastForeignWrite.Time))
	add(c.Twin == TwinNone, "twin", "none")
	add(c.Twin == TwinPossible, "twin", "possible: a chat in Claude Desktop may still answer as this conversation")
	add(c.Twin == TwinLive && c.Writing, "twin", "live: a chat in Claude Desktop is still writing to this conversation")
	add(c.Twin == TwinLive && !c.Writing, "twin", "live: a chat in Claude Desktop has this conversation open, but is not writing")
	add(c.Twin != TwinNone && c.Worktree == "", "advice", "Don't type in that chat. Archiving it is optional.")
	add(c.Twin != TwinNone && c.Worktree != "", "advice",
		"Don't type in that chat, and don't archive it: that may remove the agent's worktree, "+Line(string(c.Worktree)))
	add(c.Behind && !c.Diverged, "behind", "another process added turns; load them with: waterbear converge "+c.Name)
	add(c.Diverged, "diverged", "both sides added turns, and a resume sees only one branch")
	add(c.Branches != "", "both branches", Line(string(c.Branches)))
	return fields
}

func (s Surface) place() string {
	switch s {
	case SurfaceCLI:
		return "in a terminal"
	case SurfaceDesktop:
		return "in Claude Desktop"
	case SurfaceUnknown:
		return "on an unknown surface"
	}
	return "on another surface"
}
