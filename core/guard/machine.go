package guard

import (
	"context"

	"waterbear/core"
	"waterbear/core/guard/courier"
	"waterbear/core/machine/mail"
)

// Store keeps the records.
type Store interface {
	LoadAll() (core.Records, error)
	Load(name string) (core.Agent, error)
	// Save notes the pin and the mode even where it fails, and NoteUnsaved does only that.
	Save(core.Agent) error
	NoteUnsaved(core.Agent)
	// ArchivePins keeps earlier pins that leave the record.
	ArchivePins(id string, pins []core.Pin) error
	Rename(old, name string) error
	Forget(name, id string) error
	// Record adds an event to an agent's history.
	Record(id string, e core.Event) error
}

// Machine is all that one agent's keeper needs of the world outside the guard.
type Machine interface {
	Observer
	Processes
	Panes
	Files
	courier.Terminal
	courier.Inbox
	// Close ends its watches, and waits for its work in the background.
	Close()
}

// Observer gathers the facts about an agent.
type Observer interface {
	Observe(ctx context.Context, a core.Agent, also core.Also) core.Observation
	// Learned says that the record has absorbed the last observation, and Stored that the record is safe.
	Learned()
	Stored()
	// Reset forgets what has been read, so that it is read again.
	Reset()
	// Hand takes a hook that came over the socket. It may be called at any time.
	Hand(token string, h core.Hook)
	// Watch has the keeper poked by every event that could change the plan.
	Watch(a core.Agent, o core.Observation)
	Card(a core.Agent, o core.Observation) core.TwinCard
}

// Processes starts and ends bodies.
type Processes interface {
	// Prepare finds a pane and a command for a launch, and mints what ids it needs.
	Prepare(ctx context.Context, a core.Agent, s core.Start, o core.Observation) (core.Launch, core.Exec, error)
	// Spawn runs the launcher in the body's pane. It claims its command from the guard.
	Spawn(ctx context.Context, a core.Agent) (core.Process, error)
	Rival(a core.Agent) core.Rival
	// EndBody asks the body to exit, and KillBody does not ask.
	EndBody(a core.Agent)
	KillBody(a core.Agent)
	ContinueBody(a core.Agent)
	// EndCaller asks the session that handed over to exit, and tells its terminal where the agent went.
	EndCaller(a core.Agent)
	EndProcess(core.Process)
	KillProcess(core.Process)
}

// Panes looks after an agent's place in tmux.
type Panes interface {
	// ReservePane keeps the caller's pane for the body, and FreePane gives it back.
	ReservePane(ctx context.Context, a core.Agent) error
	FreePane(ctx context.Context, a core.Agent) error
	// KeepPane makes the body's pane outlive it, and ReleasePane lets it close.
	KeepPane(ctx context.Context, a core.Agent) error
	ReleasePane(ctx context.Context, a core.Agent) error
	// DefusePane makes a dead pane safe to leave open.
	DefusePane(ctx context.Context, a core.Agent, pane string) error
	ClosePane(ctx context.Context, a core.Agent) error
	RenameSession(ctx context.Context, a core.Agent, name string) error
}

// Files holds what an agent keeps besides its record.
type Files interface {
	// Mailbox always returns a box. An error says that the stored one was damaged.
	Mailbox() (*mail.Box, error)
	// Compare says whether the transcript has lost something that Restore can put back.
	Compare(a core.Agent) core.Comparison
	// SetCopyAside lets a person's edit stand, and returns where our copy from before it is.
	SetCopyAside(a core.Agent) (aside string, err error)
	// Restore returns where the file that it replaced is kept, if there was one.
	Restore(a core.Agent) (replaced string, err error)
	SaveBranches(a core.Agent) (file string, err error)
}
