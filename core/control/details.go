package control

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/observe"
	"waterbear/transcript"
)

// Settings is an agent's spec without its secrets.
type Settings struct {
	Program    string    `json:"program"`
	Args       []string  `json:"args"`
	Mode       core.Text `json:"asked_permission_mode"`
	Wake       core.Text `json:"wake"`
	ResumeWake core.Text `json:"resume_wake"`
	Doorbell   core.Text `json:"doorbell"`
	Resume     bool      `json:"resume"`
	Chain      bool      `json:"chain"`
	// Env and Inherited hold names only.
	Env       []string `json:"env"`
	Inherited []string `json:"inherited_env"`
}

// Details is one agent in full.
type Details struct {
	core.AgentView
	Settings   Settings      `json:"settings"`
	Card       core.TwinCard `json:"twin_card"`
	Transcript core.Text     `json:"transcript"`
	Earlier    []core.Pin    `json:"earlier_pins"`
	// Candidates may continue the conversation.
	Candidates []string     `json:"candidates"`
	History    []core.Event `json:"history"`

	Turns []transcript.Message `json:"-"`
}

// Details gathers everything about an agent. Its view is a look of our own, which lacks what only the guard knows.
func (c *Control) Details(ctx context.Context, name string) (Details, error) {
	s, err := c.Look(ctx, name, observe.Also{Lineage: true})
	if err != nil {
		return Details{}, err
	}
	a := s.Agent
	spec := s.Agent.Spec
	d := Details{
		AgentView: s.View, Card: s.Card, Transcript: core.Text(s.Transcript),
		Earlier: append([]core.Pin{}, a.Earlier...), Candidates: append([]string{}, s.Observation.Tip.Candidates...),
		Settings: Settings{
			Program: spec.Program, Args: claude.Redact(spec.Args), Mode: core.Text(spec.Mode), Wake: core.Text(spec.Wake), ResumeWake: core.Text(spec.ResumeWake),
			Doorbell: core.Text(spec.Doorbell), Resume: !spec.NoResume, Chain: !spec.NoChain, Env: spec.Env.Names(), Inherited: spec.Inherited.Names(),
		},
	}
	if f, err := transcript.Open(s.Transcript); err == nil {
		defer f.Close()
		d.Turns, _ = f.Recent(40)
	}
	d.History, err = c.History(a, 50)
	return d, err
}

// Fields words the agent's state and settings for people.
func (d Details) Fields() (fields []core.Field) {
	add := func(label, value string) {
		if value != "" {
			fields = append(fields, core.Field{Label: label, Value: core.Line(value)})
		}
	}
	when := func(on bool, text string) string { return map[bool]string{true: text}[on] }
	s := d.Settings
	add("title", d.Title)
	add("folder", d.Dir+when(d.Branch != "", " ("+string(d.Branch)+")"))
	add("conversation", string(d.SessionID))
	add("wrong body", when(d.Astray != "", fmt.Sprintf("it holds %s; undo that with: waterbear converge %s", d.Astray, d.Name)))
	add("body", when(d.PID != 0, fmt.Sprintf("pid %d, %d MB, pane %s", d.PID, d.Memory>>20, d.Pane)))
	add("saved draft", string(d.Draft))
	add("restarts", when(d.Restarts > 0, fmt.Sprint(d.Restarts)))
	add("pending", string(d.Pending))
	add("messages", when(d.Waiting > 0, fmt.Sprintf("%d waiting, because %s", d.Waiting, d.WaitingWhy)))
	add("remote", string(d.Remote)+when(d.RemoteDetail != "", ": "+string(d.RemoteDetail)))
	add("permissions", string(d.Mode)+when(d.Narrowed != "", ", narrowed from "+string(d.Narrowed)+" because a change could not be ruled out"))
	add("not saved", when(d.Unsaved, core.UnsavedWarning))
	add("model", string(d.Model)+when(d.Context != 0, ", "+core.Compact(int64(d.Context))+" tokens of context"))
	add("version", string(d.Version)+when(d.Outdated, " (a newer one is installed)"))
	add("kind", when(d.Kind != core.KindClaude, d.Kind))
	add("command", shellquote.Join(append([]string{s.Program}, s.Args...)...))
	add("wake", string(s.Wake))
	add("resume wake", string(s.ResumeWake))
	add("doorbell", string(s.Doorbell))
	add("resume", when(!s.Resume, "off: every start is FRESH"))
	add("chain", when(!s.Chain, "off: continuations are not followed"))
	add("--env", strings.Join(s.Env, " "))
	return fields
}

// Lineage words the earlier pins, the newest first, and any candidates.
func (d Details) Lineage() (fields []core.Field) {
	for _, id := range d.Candidates {
		fields = append(fields, core.Field{Label: "may go on in", Value: id})
	}
	for _, pin := range slices.Backward(d.Earlier) {
		fields = append(fields, core.Field{Label: "earlier pin", Value: fmt.Sprintf("%s  %s, %s", pin.ID, core.Stamp(pin.Since), core.Line(pin.Why))})
	}
	return fields
}

// Folders completes the start of a folder's path, keeping the way that it was typed.
func (c *Control) Folders(typed string) (folders []string) {
	dir, start := filepath.Split(typed)
	cwd, _ := os.Getwd()
	resolved := cmp.Or(c.Expand(dir, cwd), cwd)
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || strings.HasPrefix(name, ".") && start == "" || core.Line(name) != name {
			continue
		}
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && observe.CheckFolder(filepath.Join(resolved, name)) == nil {
			folders = append(folders, dir+name+"/")
		}
	}
	return folders
}
