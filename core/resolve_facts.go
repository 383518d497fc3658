package core

import "time"

// The variables that the guard gives every body.
const (
	AgentVariable  = "WATERBEAR_AGENT"
	LaunchVariable = "WATERBEAR_LAUNCH"
	// ProgramVariable is waterbear's own path, and PIDVariable the body's pid.
	ProgramVariable = "WATERBEAR_PROGRAM"
	PIDVariable     = "WATERBEAR_PID"
	// IDVariable is the id that a plain command last reported.
	IDVariable = "WATERBEAR_SESSION_ID"
	// TeammateVariable marks a session that a body has started in another pane.
	TeammateVariable = "WATERBEAR_TEAMMATE"
)

// InstallFacts is what Resolve may know. What depends on the request is asked for, and asking changes nothing.
type InstallFacts struct {
	Now time.Time
	// NewID is for an agent that does not exist yet.
	NewID   string
	Home    string
	UID     int
	Records Records
	// TmuxSocket is the one that config.toml names, if any.
	TmuxSocket string
	Origin     Origin
	// Claimed is the session that the requester's variables name, and Named the running one
	// that it, or a request to persist, turns out to be.
	Claimed, Named Session
	Kind           func(name string) (InstallKind, error)
	Machine        InstallMachine
}

// InstallMachine answers an install's questions about files, processes and tmux.
type InstallMachine interface {
	// Folder resolves the links in a path, or says why a body cannot run there.
	Folder(path string) (string, error)
	// Checkout is the top of the git working tree that a folder is in, or "".
	Checkout(folder string) string
	// Protected reports whether the system guards a folder with a privacy dialog.
	Protected(folder string) bool
	// Irregular reports whether something other than an ordinary file is at a path.
	Irregular(path string) bool
	// HasText reports whether a file exists and is not empty.
	HasText(path string) bool
	Executable(path string) bool
	// Environ is what a process was started with, or nil if that cannot be read.
	Environ(pid int) Env
	// Under reports whether a process is, or descends from, another.
	Under(pid, ancestor int) bool
	Panes(Tmux) ([]Pane, error)
	// TmuxEnviron is a server's global environment.
	TmuxEnviron(Tmux) Env
	BashJob(name string) BashJob
	// BashPointer reads the conversation in one of the bash waterbear's pointer files.
	BashPointer(file string) string
	Rival(Pin) Rival
	// Inbound is the user's setting for messages to an agent from other sessions.
	Inbound(Agent) Inbound
}

// Pane is a tmux pane, as far as an install cares.
type Pane struct {
	ID, Session, Mark string
	PID               int
}

// BashJob is one of the bash waterbear's agents.
type BashJob struct {
	Name string
	// Label is its LaunchAgent's, or empty if only a pointer file is left.
	Label string
	// Settings are its CLAUDE_RC_ variables.
	Settings     Env
	Conversation string
	// Unreadable is set for a plist that cannot be parsed, as happens with & in a title.
	Unreadable error
}

// InstallKind is what an install needs of any kind of agent.
type InstallKind interface {
	Traits() Traits
	// Programs are the names and paths that its program may have, the likeliest first.
	Programs(caller Session) []string
	// Inherits reports whether a variable configures it. hosted means that an app, and not the
	// user, may have set it.
	Inherits(variable string, hosted bool) bool
	// Stored says what the disk holds of the pinned conversation.
	Stored(Agent) Stored
	// CommandOf says what a text would do if it were typed as it is.
	CommandOf(text string) Command
}

// SessionKind is a kind whose running sessions and past conversations can be taken over.
type SessionKind interface {
	// Account is the folder of an agent's settings and conversations, and AccountVariable what moves it.
	Account(Agent) string
	AccountVariable() string
	// Running lists the sessions in an agent's account.
	Running(Agent) []Session
	// Complete lists the conversations whose ids start so.
	Complete(a Agent, start string) []string
	// FolderOf returns where the pinned conversation ran, or says why it cannot be resumed.
	FolderOf(Agent) (string, error)
	// TipOf follows the continuations of a conversation.
	TipOf(Agent, Pin) Tip
	// LastMode is the permission mode of a conversation's last turn.
	LastMode(a Agent, folder, conversation string) Mode
	// SortArgs decides what of a command line may be replayed, and ArgsOf does so for a session's own.
	SortArgs(args []string) Replay
	ArgsOf(Session) Replay
	// CheckSettings says why a body could not be launched with a spec's settings.
	CheckSettings(Spec) error
	// Unlisted names a difference between args and granted that is not known to be harmless, or returns "".
	Unlisted(args, granted []string, isNew bool) string
	// Restrictions are those of a creator's arguments that limit it, and that args lacks.
	Restrictions(creator Spec, args []string) []string
	// LostLimit names a limit that the settings in a folder would put on an agent, and its own do not, or returns "".
	LostLimit(a Agent, folder string) string
	// BypassAllowed reports whether an agent's arguments or settings put bypassPermissions within reach.
	BypassAllowed(Agent) bool
	// NoHooks says what switches an agent's hooks off, or returns "".
	NoHooks(Agent) string
	// Needs lists the variables that an agent's own set-up calls for.
	Needs(Agent) Needs
	// Advice is what a person should know about secrets that have just been saved.
	Advice(secrets []string) []string
}

// Replay is a command line sorted into what is replayed as it is and what waterbear sets itself.
type Replay struct {
	Args  []string
	Mode  Mode
	Title string
	Flags Flags
	// Refusal is about the first argument that was dropped.
	Refusal error
}

// Needs are variables beyond those that every agent of a kind inherits.
type Needs struct {
	// Provider has the prefixes of those that belong to the cloud provider which is switched on.
	Provider []string
	// Named are referred to by its settings, and Required are those among them that have no default.
	Named, Required []string
}
