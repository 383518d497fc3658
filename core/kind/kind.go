// Package kind says what differs between agent programs. Every kind is a Kind, and offers
// whichever of the other capabilities its program has.
package kind

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"waterbear/core"
	"waterbear/tmux"
	"waterbear/transcript"
)

// Kind is one agent program.
type Kind interface {
	core.InstallKind
	// Launch gives the arguments after the program, and any variables of its own, for one launch.
	Launch(a core.Agent, s core.Start, c Callbacks) ([]string, core.Env, error)
	// Report is what the body says of itself, given its screen if that has been read.
	Report(ctx context.Context, a core.Agent, s core.Screen) core.Report
	// Screen reads a captured pane.
	Screen(s tmux.Screen) core.Screen
	// Keys are those of its composer.
	Keys(a core.Agent) core.ComposerKeys
	// Text is what to paste for a message, which stays text unless it is meant as a command.
	Text(message string, command bool) string
}

// Callbacks says how a body can call back.
type Callbacks struct {
	// Hook and Status are the commands for a hook and for a status line.
	Hook, Status []string
	// Link leads to waterbear wherever it has been moved. Teammate starts a helper session with the agent's environment.
	Link, Teammate string
	// Dir is where files for the launch may be written.
	Dir string
}

// Transcripts is a kind whose conversations are files that we read and copy.
type Transcripts interface {
	// Locate finds a conversation's file, and Expected says where it should be without looking.
	Locate(a core.Agent, pin core.Pin) (path string, found bool)
	Expected(a core.Agent, pin core.Pin) string
	TipOf(a core.Agent, pin core.Pin) core.Tip
	LastAnswer(a core.Agent) (string, error)
	Page(a core.Agent, s transcript.Range) (transcript.Page, error)
	Follow() Follower
}

// Follower reads one agent's pinned conversation as it grows. It is not safe for concurrent use.
type Follower interface {
	// Observe adds what is new in the transcript.
	Observe(a core.Agent, o *core.Observation)
	Path() string
	// Card describes the agent's twin. The first call may read the whole transcript.
	Card(a core.Agent, o core.Observation) core.TwinCard
	// Branches writes out both sides of a divergence, and names the file for them.
	Branches(a core.Agent) (name, text string, err error)
}

// Sessions is a kind whose running processes register themselves, each in the folder of its account.
type Sessions interface {
	core.SessionKind
	// Accounts lists the user's own account, and then any other that an agent uses.
	Accounts(agents []core.Agent) []string
	// Registry is the folder to watch for an account's sessions, and RegistryPID whose a file in it is.
	Registry(account string) string
	RegistryPID(path string) int
	// List is unknown while a running process has an entry that cannot be read.
	List(account string, except map[int]bool) core.Fact[[]core.Session]
	Session(account string, p core.Process) (core.Session, error)
	// Wrapped looks for the session that a pane's process has become or started.
	Wrapped(pid int) core.Wrapped
	// Caller finds the session that a process runs under, and its permission mode. env is the process's own.
	Caller(ancestry []core.Process, env core.Env) (core.Fact[core.Session], core.Mode)
	// Claimed is the session that a process's variables name, and its account.
	Claimed(env core.Env) (s core.Session, account string)
	// Setup reads how an agent is configured. Refresh reads again what all agents share.
	Setup(a core.Agent) Setup
	Refresh()
	// StartFacts identifies all that start-up dialogs depend on.
	StartFacts(a core.Agent) string
	// ToolShell reports whether a command line is that of a shell which a session has started for a command.
	ToolShell(args []string) bool
	// LoginFile is where an agent's login is kept, if in a file. It is never opened.
	LoginFile(a core.Agent) string
	// LacksRemote reports whether the agent's account is known not to have Remote Control.
	LacksRemote(a core.Agent) bool
}

// Setup is what follows from an agent's environment and settings files.
type Setup struct {
	// Refreshed names the stored login that a start may refresh. A key is none.
	Refreshed string
	Env       core.Env
	// Address is where its requests go, or "" if that is not known.
	Address string
	// NoRemote says why Remote Control cannot work.
	NoRemote string
	// Login is equal for agents that share one. It holds secrets, and is only for comparing.
	Login         string
	BypassAllowed bool
	Folders       core.Folders
}

// Inbox is a kind that takes messages beside its composer.
type Inbox interface {
	// Post hands over a message. serial counts those to one inbox.
	Post(ctx context.Context, address, text string, serial int) error
	// Listening reports whether all that was posted has been read.
	Listening(ctx context.Context, address string) bool
	Pulse(ctx context.Context, address string, wait time.Duration) core.Pulse
	Inbound(a core.Agent) core.Inbound
}

// Menus is a kind whose dialogs can be read, and whose menus can be driven.
type Menus interface {
	// Dialog reads a question with numbered choices. salt tells it from the same one asked again.
	Dialog(captured, salt string) (core.Dialog, bool)
	// Interrupts reports whether a key can end a turn, and CheckKey whether it could change permissions.
	Interrupts(key string) bool
	CheckKey(key, screen string) error
}

// Checks is a kind with checks of its own for doctor.
type Checks interface {
	// CheckProgram is given the installed version, and the kind's agents with their states.
	CheckProgram(f *core.Findings, path, version string, agents []core.Agent, s core.Snapshot)
	// InstallHint says how to install the program.
	InstallHint() core.Finding
	CheckAgent(f *core.Findings, s core.Sight, card core.TwinCard)
}

// Portable is a kind whose conversations can be filed under another folder, or carried to another machine.
type Portable interface {
	// Luggage lists the files of an agent's conversation.
	Luggage(a core.Agent) ([]File, error)
	// Unpack files them under the agent's folder. Whatever they replace is kept in aside.
	Unpack(a core.Agent, files []File, aside string) error
	// LoggedIn and Trusts report whether a body could start work without a person.
	LoggedIn(a core.Agent) bool
	Trusts(a core.Agent) bool
}

// File is one file of a conversation. Name says what it is, on any machine.
type File struct{ Name, Path string }

// FilesIn lists the ordinary files under a folder, which need not exist, with a prefix to their names.
func FilesIn(folder, prefix string) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, File{prefix + name, filepath.Join(folder, name)})
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		return nil, nil
	}
	return files, err
}
