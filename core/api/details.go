package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"waterbear/core"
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

// EarlierPin is a conversation that an agent has had.
type EarlierPin struct {
	ID     string    `json:"id"`
	Since  time.Time `json:"since"`
	Why    string    `json:"why"`
	Spoken bool      `json:"spoken,omitzero"`
	Chosen bool      `json:"chosen,omitzero"`
}

// Details is one agent in full.
type Details struct {
	core.AgentView
	Settings   Settings      `json:"settings"`
	Card       core.TwinCard `json:"twin_card"`
	Transcript core.Text     `json:"transcript"`
	Earlier    []EarlierPin  `json:"earlier_pins"`
	Jobs       core.Work     `json:"jobs"`
	// Folders were added in the session.
	Folders []string `json:"added_folders"`
	// Candidates may continue the conversation.
	Candidates []string     `json:"candidates"`
	History    []core.Event `json:"history"`
}

// Fields words the agent's state and settings for people.
func (d Details) Fields() (fields []core.Field) {
	add := func(label, value string) {
		if value != "" {
			fields = append(fields, core.Field{Label: label, Value: core.Line(value)})
		}
	}
	s := d.Settings
	add("title", d.Title)
	add("folder", d.Dir+when(d.Branch != "", " ("+string(d.Branch)+")"))
	add("conversation", string(d.SessionID))
	add("wrong body", when(d.WrongConversation != "", fmt.Sprintf("it holds %s; undo that with: waterbear converge %s", d.WrongConversation, d.Name)))
	add("body", when(d.PID != 0, fmt.Sprintf("pid %d, %d MB, pane %s", d.PID, d.Memory>>20, d.Pane)))
	add("saved draft", string(d.Draft))
	for _, job := range d.Jobs {
		add("in hand", job.Words())
	}
	add("lost", string(d.Lost))
	add("restarts", when(d.Restarts > 0, fmt.Sprint(d.Restarts)))
	add("pending", string(d.Pending))
	add("messages", when(d.Waiting > 0, fmt.Sprintf("%d waiting, because %s", d.Waiting, d.WaitingWhy)))
	add("remote", string(d.Remote)+when(d.RemoteDetail != "", ": "+string(d.RemoteDetail)))
	add("login", string(d.Expiry))
	for _, w := range d.Quota.Windows() {
		add(w.Name+" quota", fmt.Sprintf("%d%% used as of %s; resets %s", w.Used, core.Stamp(d.Quota.At.Time), core.Stamp(w.Resets.Time)))
	}
	add("permissions", string(d.Mode)+when(d.Mode != "" && d.Narrowed != "", ", ")+when(d.Narrowed != "", "narrowed from "+string(d.Narrowed)+" because a change could not be ruled out"))
	add("check first", string(d.Caution))
	add("not saved", when(d.Unsaved, core.UnsavedWarning))
	add("model", string(d.Model)+when(d.Effort != "", ", "+string(d.Effort)+" effort")+when(d.Context != 0, ", "+core.Compact(int64(d.Context))+" tokens of context"))
	add("added folders", strings.Join(d.Folders, ", "))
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

func when(on bool, text string) string {
	if on {
		return text
	}
	return ""
}
