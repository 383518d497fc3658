package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Snapshot is the state of everything, as `list --json` prints it.
type Snapshot struct {
	Guard  GuardView   `json:"guard"`
	Agents []AgentView `json:"agents"`
	// Sessions are running Claude Code processes that no agent keeps alive.
	Sessions []SessionView `json:"sessions"`
	// Hosts are the other machines, whose agents are named HOST:NAME.
	Hosts []HostView `json:"hosts,omitzero"`
}

// The ways in which the guard is kept running.
const (
	ServiceLaunchd  = "launchd"
	ServiceSystemd  = "systemd"
	ServiceEmbedded = "embedded"
)

// GuardView is the guard's own health.
type GuardView struct {
	Running bool   `json:"running"`
	PID     Number `json:"pid"`
	Service string `json:"service"`
	Version Text   `json:"version"`
	// Build tells one build of a version from another.
	Build Text `json:"build"`
	// Reboot reports whether the guard starts again by itself after one.
	Reboot bool `json:"survives_reboot"`
	// Problems concern the whole machine: a bad config.toml, a full disk, a mass deletion.
	Problems []string `json:"problems"`
}

// AgentView is one agent's public state. It holds no secret, and can be compared with ==.
type AgentView struct {
	Name      string `json:"name"`
	Host      Text   `json:"host"`
	Title     string `json:"title"`
	Kind      string `json:"kind"`
	Dir       string `json:"dir"`
	SessionID Text   `json:"session_id"`
	State     State  `json:"state"`
	Detail    Text   `json:"detail"`
	// Topic is the last thing that a person asked of it.
	Topic    Text   `json:"topic"`
	Since    Time   `json:"since"`
	PID      Number `json:"pid"`
	Restarts int    `json:"restarts"`
	Remote   Remote `json:"remote"`
	// RemoteDetail is the link when connected, and otherwise the reason.
	RemoteDetail Text `json:"remote_detail"`
	Mode         Text `json:"permission_mode"`
	// Narrowed is the mode that it was last seen in, where it came back in a narrower one.
	Narrowed Text `json:"narrowed_from"`
	// Caution says why it is not asked to go on, where it may have come back wider than it was left.
	Caution Text `json:"caution"`
	// Unsaved is set while its turns do not reach its transcript.
	Unsaved bool `json:"unsaved"`
	// Draft is the file with the last draft that a body was ended over.
	Draft Text `json:"saved_draft"`
	// Work counts what it has in hand, and Lost is what its last body took with it.
	Work Text `json:"work"`
	Lost Text `json:"lost"`
	// Account is the folder of its login, and Quota that login's.
	Account Text  `json:"account"`
	Quota   Quota `json:"quota"`
	// Expiry is Claude Code's warning that the login is about to expire.
	Expiry   Text   `json:"login_expiry"`
	Effort   Text   `json:"effort"`
	Branch   Text   `json:"branch"`
	Model    Text   `json:"model"`
	Context  Number `json:"context_tokens"`
	Window   Number `json:"context_window"`
	Memory   Number `json:"memory_bytes"`
	Version  Text   `json:"version"`
	Outdated bool   `json:"outdated"`
	Twin     Twin   `json:"twin"`
	Behind   bool   `json:"behind"`
	Diverged bool   `json:"diverged"`
	// WrongConversation is the conversation that the body holds, where that is not the pin.
	WrongConversation Text `json:"astray"`
	Crashes           int  `json:"crashes"`
	RetryAt           Time `json:"retry_at"`
	ResetAt           Time `json:"reset_at"`
	// Pending is a restart that waits for something.
	Pending    Text `json:"pending"`
	Waiting    int  `json:"messages_waiting"`
	WaitingWhy Text `json:"messages_waiting_why"`
	// Imminent means that the first of them is being handed over, or is about to be.
	Imminent bool   `json:"message_imminent"`
	Fresh    bool   `json:"fresh"`
	Prompts  int    `json:"prompts"`
	Answers  int    `json:"answers"`
	Pane     Text   `json:"tmux_pane"`
	Socket   string `json:"tmux_socket"`
}

// SessionView is a running Claude Code that is not persisted.
type SessionView struct {
	Host      Text    `json:"host"`
	PID       int     `json:"pid"`
	SessionID string  `json:"session_id"`
	Title     Text    `json:"title"`
	Dir       string  `json:"dir"`
	Origin    Surface `json:"origin"`
	State     State   `json:"state"`
	Since     Time    `json:"since"`
}

// Summary describes the session.
func (s Session) Summary() SessionView {
	return SessionView{
		PID: s.Process.PID, SessionID: s.Conversation, Title: Text(Line(s.Title)), Dir: s.Dir,
		Origin: SurfaceOf(s.Entrypoint).Origin(), State: cmp.Or(s.State, Unknown), Since: At(s.Since),
	}
}

// View describes an agent from its record, an observation and the step planned from them.
func View(a Agent, o Observation, step Step) AgentView {
	b := a.Run.Body
	state, detail := StateOf(a, o, step)
	remote, link, _ := RemoteOf(a, o)
	v := AgentView{
		Name: a.Name, Title: a.Spec.Title, Kind: a.Spec.Kind, Dir: a.Spec.Dir, SessionID: Text(a.Pin.ID),
		State: state, Detail: Text(Excerpt(a.Spec.Environ().Redact(detail), 400)),
		Since: At(latest(latest(o.Report.Since, b.Started), a.Run.Last.At)),
		PID:   Number(b.PID()), Restarts: max(a.Run.Launches-1, 0), Remote: remote, RemoteDetail: Text(Line(link)),
		Mode: Text(cmp.Or(a.Permission.Mode, a.Spec.Mode)), Branch: Text(o.Branch), Model: Text(Line(o.Tail.Model)),
		Context: Number(o.Tail.Context), Window: Number(a.Run.Window), Version: Text(Line(o.Report.Version)),
		Memory: Number(o.RSS &^ (1<<20 - 1)), Outdated: Older(o.Report.Version, o.Installed),
		Twin: TwinNone, Behind: o.Split != InSync, Diverged: o.Split == Diverged, Crashes: len(a.Run.Deaths),
		Fresh: b.Fresh && b.Holds == a.Pin.ID, Prompts: a.Run.Turn.Prompts, Answers: a.Run.Turn.Answers,
		Pane: Text(b.Pane), Socket: a.Spec.Tmux.Socket, Narrowed: Text(cmp.Or(string(a.Permission.NarrowedFrom), a.Permission.Withheld)), Unsaved: b.Unsaved,
		Draft: Text(a.Run.Draft), Waiting: o.Mail.Waiting(), WaitingWhy: Text(waitingWhy(a, o, step, state)),
	}
	v.Topic = Text(Excerpt(a.Spec.Environ().Redact(o.Tail.Topic), 120))
	v.Imminent = o.Mail.Rings > 0 && step.Mail.UnderWay()
	v.Caution = Text(Line(CautionWords(a)))
	v.Account = Text(a.Run.Account)
	v.Quota = a.Run.Quota.Newer(o.Quota).Current(o.Now)
	v.Expiry = Text(b.Expiry)
	v.Work = Text(a.Work().Summary())
	v.Effort = Text(Line(cmp.Or(b.Settings.Effort.Now, a.Choices.Effort)))
	v.Model = cmp.Or(Text(Line(b.Settings.Model.Now)), v.Model)
	if lost := a.stillLost().Words(); lost != "" {
		v.Lost = Text(Excerpt(a.Spec.Environ().Redact(lost), 400))
	}
	if b.Exists() && b.Holds != a.Pin.ID {
		v.WrongConversation = Text(b.Holds)
	}
	if step.Wait == WaitBackoff {
		v.RetryAt = At(o.Now.Add(step.Again))
	}
	if state == Limited {
		v.ResetAt = At(a.Run.Turn.Trouble.Reset)
	}
	if step.State == "" {
		v.Pending = Text(Line(step.Words(a, o)))
	}
	return v
}

// Damaged describes an agent whose record cannot be read.
func Damaged(name string, cause error) AgentView {
	return AgentView{Name: name, Title: name, State: Broken, Detail: Text(Line(cause.Error())), Remote: RemoteUnsure, Twin: TwinNone}
}

// Unobserved describes an agent that could not be looked at.
func Unobserved(a Agent, why string) AgentView {
	return View(a, Observation{Presence: Doubtful, Doubt: why}, Step{State: Unknown, Wait: WaitFacts})
}

// Marks lists what is unusual about an agent, in a word or two each.
func (v AgentView) Marks() []string {
	var marks []string
	add := func(on bool, mark string) {
		if on {
			marks = append(marks, mark)
		}
	}
	add(v.WrongConversation != "", "wrong conversation")
	add(v.Unsaved, "not saved")
	add(v.Narrowed != "", "narrowed")
	add(v.Caution != "", "check first")
	add(v.Expiry != "", "login expires")
	add(v.Lost != "", "lost work")
	add(v.Diverged, "diverged")
	add(v.Behind && !v.Diverged, "behind")
	add(v.Twin == TwinLive, "twin")
	add(v.Twin == TwinPossible, "twin?")
	add(v.Crashes > 0, fmt.Sprintf("died ×%d", v.Crashes))
	add(v.Waiting > 0, fmt.Sprintf("%d queued", v.Waiting))
	add(v.Pending != "", "restart due")
	add(v.Outdated, "outdated")
	add(v.Work != "", string(v.Work))
	return marks
}

// Find returns the named agent.
func (s Snapshot) Find(name string) (AgentView, bool) {
	i := slices.IndexFunc(s.Agents, func(v AgentView) bool { return v.Name == name })
	if i < 0 {
		return AgentView{}, false
	}
	return s.Agents[i], true
}

// Tally counts the agents in a state.
func (s Snapshot) Tally(in func(State) bool) (n int) {
	for _, v := range s.Agents {
		if in(v.State) {
			n++
		}
	}
	return n
}

// SortByName puts agents in the order of `list`.
func SortByName(agents []AgentView) {
	slices.SortFunc(agents, func(a, b AgentView) int { return strings.Compare(a.Name, b.Name) })
}

// Since is when an agent came into its present state, given the view that was last shown.
func Since(shown, v AgentView, now time.Time) Time {
	switch {
	case shown.State == v.State:
		return shown.Since
	case shown.State == "" && !v.Since.IsZero():
		return v.Since
	}
	return At(now)
}

// Silenced is a snapshot whose source has stopped answering, so that nothing in it is known any more.
func (s Snapshot) Silenced(why string) Snapshot {
	s.Guard.Running = false
	s.Guard.Problems = []string{why}
	s.Agents = slices.Clone(s.Agents)
	for i := range s.Agents {
		s.Agents[i].State = Unknown
		s.Agents[i].Detail = ""
		s.Agents[i].Remote = RemoteUnsure
	}
	return s
}

// AtRest reports whether the agent is at its prompt with nothing to come.
func (v AgentView) AtRest() bool { return v.State.AtPrompt() && v.Pending == "" && v.Waiting == 0 }
