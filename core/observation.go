package core

import "time"

// Observation is everything that was seen of one agent at one moment.
// Facts that cost a process or the network are gathered only when a decision needs them.
type Observation struct {
	Now    time.Time
	Traits Traits
	// Also is the costly facts that were asked for.
	Also Also

	Presence Presence
	// Doubt says why the presence is unknown, and DoubtSince since when.
	Doubt      string
	DoubtSince time.Time
	// Found is a live pane that is marked as this agent's but is not on its record.
	Found Body
	// Vacant is a pane of this agent's, dead or reserved, in which the next body can start.
	Vacant    string
	Exit      Exit
	RSS       int64
	Leftovers Leftovers

	// Halted means that the process has been stopped by a signal.
	Halted bool
	Pulse  Pulse
	// Silence is how long its inbox has not answered, and Quiet how long nothing at all has been
	// heard of it. Neither counts the time that the machine slept.
	Silence, Quiet time.Duration
	// Socket identifies the tmux socket. Stranded means that the body's server is not behind it.
	Socket   string
	Stranded bool
	// Drafting means that its composer may have text, as far as can be told without its screen.
	Drafting bool
	// StartFacts identifies what start-up dialogs depend on, while one is open.
	StartFacts string
	Limits     Limits
	Folders    Folders
	// Shortcuts are the links among its folders of programs. Moved is where its missing program is now.
	Shortcuts []Shortcut
	Moved     string

	Report Report
	// Wrapped is the body's own session, where that was found in another folder or process than expected.
	Wrapped Wrapped
	Hooks   []Hook
	// Answer is the last hook that ended a turn, in this observation or an earlier one.
	Answer Hook
	Screen Screen
	// Watched means that a person's terminal shows the pane.
	Watched bool
	Keys    Keys
	// BypassAllowed means that the agent's arguments put bypassPermissions within reach of Shift+Tab.
	BypassAllowed bool
	// Recorded is what the transcript says of the mode, after an exit or before a first resume.
	Recorded RecordedMode

	// PermissionFlags are those among the arguments of a kind without modes.
	PermissionFlags []string
	// GuardSkills are the skills with blocking hooks that the body has loaded since the last look
	// or, during a handover, that its caller ever has.
	GuardSkills []string
	// Unread is what its last body had not taken up. It is looked for only while Todo.UnreadSince is set.
	Unread Fact[[]Unread]

	Stored Stored
	// Copy compares the transcript with our copy, before a launch.
	Copy Comparison
	// RestoreError says why restoring the transcript has just failed.
	RestoreError string
	Tail         Tail
	// Drop is the last end of Remote Control that the transcript tells of.
	Drop Drop
	// Size is the transcript's length, and Read how far it has been read.
	Size, Read int64
	Prompts    []Prompt
	Split      Split
	// Rejoined means that the prompt thought to be foreign is one that the body has loaded.
	Rejoined bool
	// Branch is what git has checked out in its folder, and Boot names this start of the machine.
	Branch, Boot string
	// BranchesSaved means that the divergence has been written out as it stands.
	BranchesSaved bool
	// Tip is the newest continuation of the pin, where it was looked for.
	Tip Tip
	// Holders are the other processes that have the conversation open.
	Holders Fact[[]Session]
	Rival   Rival
	// CallerAlive is set while the process that is handing over runs, and CallerLeft if it has
	// since gone to another conversation.
	CallerAlive, CallerLeft bool
	CallerScreen            Screen

	// Missing names a folder or program that a launch needs and cannot find.
	Missing Missing
	Offline bool
	// Woke is the end of the last sleep, and Back of the last sleep or outage. Gap is that of one
	// which was long enough for a restart that the user has asked for.
	Woke, Back, Gap time.Time
	// LoginName is the same for the agents that share a stored login, which a start may refresh.
	LoginName string
	// Login is the last proof that this agent's login works, and LoginWritten when its file last changed.
	Login, LoginWritten time.Time
	// Quota is the newest that any agent on the account has seen.
	Quota Quota
	// NoFeature means that the account was found to lack Remote Control.
	NoFeature bool
	// NoRemote says why Remote Control cannot work at all.
	NoRemote string
	// Installed is the version of the agent's program on disk.
	Installed string
	// Nudges is the setting that prompts an agent once its limit has ended.
	Nudges bool

	// The rest is known only to the guard.

	// Queued means that it is another agent's turn to start.
	Queued bool
	// OtherRetries means that another agent is finding out whether the API is back.
	OtherRetries bool
	// OtherNudged is when another agent on the account last went on after a limit.
	OtherNudged time.Time
	// LinkLent means that another agent's body has this conversation's remote session, after a /branch.
	// LinkWanted means that this body has one which another agent needs.
	LinkLent, LinkWanted bool
	// Typed is when a person last pressed a key in it.
	Typed    time.Time
	Mail     Mail
	Keyboard Keyboard
}

// Also asks for facts that are too costly to gather every time.
type Also struct{ Screen, Lineage, Pulse bool }

// Keyboard is the state of our own typing into a body.
type Keyboard struct {
	Busy bool
	// DraftsSaved means that the body's drafts have been looked for, so that it can be ended.
	DraftsSaved bool
	// Leftover is when to look for text of ours that a failed message left in the composer, or zero.
	Leftover time.Time
}

// Traits are what a kind of agent can do.
type Traits struct {
	// Resumes: it can return to a conversation. Mints: we choose a new conversation's id.
	Resumes, Mints bool
	// Wakes: it takes a prompt on its command line.
	Wakes bool
	// Hooks: it tells of its own turns, by hooks and a registry of sessions. Polled: its screen does.
	Hooks, Polled bool
	// Transcripts: its conversations are files that we read and copy.
	Transcripts bool
	// Modes: it has permission modes. Inbox: it takes messages beside its composer.
	Modes, Inbox bool
	// Remembers: without modes, it still restores a conversation's permissions by itself.
	Remembers bool
	// Remote: it has Remote Control.
	Remote bool
	// Drafts: the text in its composer can be read, and its menus driven.
	Drafts bool
	// Shell: it is any program, so a line that is typed into it may be run.
	Shell bool
}

// TellsState reports whether it can be asked if it is idle.
func (t Traits) TellsState() bool { return t.Hooks || t.Polled }

// Presence says whether the recorded body runs.
type Presence int

// Orphaned means that the process runs but its terminal is gone.
const (
	Absent Presence = iota
	Alive
	Orphaned
	Dead
	Doubtful
)

// Keys says whether anybody has typed into the body, which is one way that its mode changes.
type Keys int

// Keys are recent until the screen has been read, a moment after the last of them.
const (
	KeysUnwatched Keys = iota
	KeysQuiet
	KeysRecent
)

// RecordedMode is a transcript's last word on the permission mode. An orderly exit adds a row
// only if the mode differs from the last such row or, with none, from the mode at its beginning.
type RecordedMode struct {
	Mode Mode
	// None means that the whole transcript has no such row.
	None bool
	// Written is when the transcript last changed.
	Written time.Time
}

// Exit is what a dead body left behind.
type Exit struct {
	// Pane is false when the pane went too, and with it the status and the screen.
	Pane           bool
	Status, Signal int
	Rebooted       bool
	// Unwitnessed means that its pane went while no guard ran, as at a logout or when a container stops.
	Unwitnessed bool
	// Unwatched means that it ran on for a while after a person had stopped the guard.
	Unwatched bool
}

// Report is what the agent's program says of itself.
type Report struct {
	// State is working, blocked, idle, or empty when there is no report.
	State  State
	Detail string
	Since  time.Time
	// Menu marks a dialog that a person opened; Shell, a background command that a restart would lose.
	Menu, Shell  bool
	Conversation string
	Dir          string
	Version      string
	Link         string
	Inbox        string
}

// Wrapped says where a Claude Code that a wrapper script started has registered.
type Wrapped struct {
	PID     int
	Account string
}

// Composer is the state of the box that a person types into.
type Composer int

// A composer that is not found may be hidden by a dialog, so nothing is typed then.
const (
	NoComposer Composer = iota
	EmptyComposer
	Draft
)

// Screen is what was read from a pane.
type Screen struct {
	Read     bool
	Text     string
	Composer Composer
	Draft    DraftView
	// Stashed is set while a draft that was put aside waits behind an empty composer.
	Stashed bool
	Mode    Mode
	// Again means that the composer asks for its text to be submitted once more.
	Again bool
	// Dialog names a start-up dialog.
	Dialog string
	// LoggedOut and LoggedIn are what a body says just after it has started. Expiry is its warning about the login.
	LoggedOut, LoggedIn bool
	Expiry              string
	// Rewinding is set while the menu of /rewind is open.
	Rewinding bool
	// Asks is set for any dialog with numbered choices.
	Asks bool
	// Suspended means after Ctrl+Z. Cancelled means that Esc has just cancelled a wake-up.
	Suspended, Cancelled bool
	// State, Conversation and the Indicator of the permission mode are for kinds that have no better source.
	Indicator    string
	State        State
	Conversation string
}

// Stored says what the disk holds of the pinned conversation.
type Stored int

// Blank is a transcript without a message, which can be neither resumed nor reused.
const (
	Unchecked Stored = iota
	NotStored
	Blank
	Resumable
	// Incomplete is a transcript that is missing, or has lost rows, where our copy has them.
	Incomplete
)

// Tail is the latest news in a transcript.
type Tail struct {
	LastPrompt string
	Updated    time.Time
	Mode       string
	Activity   string
	// Topic is the last thing that a person asked for.
	Topic   string
	Answer  string
	Model   string
	Context int64
	// Error is set while the last message is a failed API call.
	Error   string
	ErrorAt time.Time
	Reset   time.Time
	Link    string
	LinkAt  time.Time
	Drop    string
	DropAt  time.Time
	// Interrupted is set while the last message is the mark that Esc leaves.
	Interrupted bool
	// LoginAt is when /login last succeeded.
	LoginAt time.Time
	// Wait is Claude Code's last word on going on after a limit, at WaitAt: armed, cancelled or over.
	Wait   string
	WaitAt time.Time
	// NamedModel is the name that /model last switched to, at NamedAt.
	NamedModel string
	NamedAt    time.Time
	// Command is the last local command's name and arguments.
	Command string
	// Leaf is the last row in the chain of messages, and Chained its time.
	Leaf    string
	Chained time.Time
	// Forked is the time of the last row that did not follow on from the one before it.
	Forked time.Time
}

// Prompt is one message that started or joined a turn.
type Prompt struct {
	UUID, ID   string
	Entrypoint string
	Text       string
	Typed      bool
	At         time.Time
	// End is the offset after its row.
	End int64
}

// Split says how another process's turns relate to the body's.
type Split int

// The body is Behind when a restart would load everything, and Diverged when it would not.
const (
	InSync Split = iota
	Behind
	Diverged
)

// Need is something that a launch cannot do without.
type Need int

// An upgrade removes the program for a moment.
const (
	NothingMissing Need = iota
	NeedFolder
	NeedProgram
	NeedSettings
)

// Missing is a need that is not met, and since when.
type Missing struct {
	Need   Need
	Detail string
	Since  time.Time
}

// MayBeUpgrade reports whether it is the program that is missing, and only just.
func (m Missing) MayBeUpgrade(now time.Time) bool {
	return m.Need == NeedProgram && within(m.Since, upgradeTime, now)
}

// Session is a running process that has a conversation open, ours or not.
type Session struct {
	Report
	Process    Process
	Entrypoint string
	Title      string
}

// Dialog is a question with numbered choices, as it stands on a body's screen.
type Dialog struct {
	// ID changes with the question, so that an answer cannot land on another.
	ID      string   `json:"id"`
	Text    string   `json:"text"`
	Choices []string `json:"choices"`
}
