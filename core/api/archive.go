package api

import (
	"waterbear/core/archive/backup"
	"waterbear/core/archive/journal"
)

// The methods that write to Claude Code's folder, its backups or the journal. They need no guard.
var (
	Backup = Method[None, BackedUp]{Name: "backup", Access: AgentsToo}
	// AcceptFiles is Backup that also ends a mass-deletion alert, or continues another machine's mirror.
	AcceptFiles = Method[None, BackedUp]{Name: "backup_accept"}
	SetKey      = Method[MirrorKey, None]{Name: "backup_key"}
	// PreviewRestore never opens the mirror. PlanRestore may, and Restore carries out its last plan.
	PreviewRestore = Method[Restoring, RestorePlan]{Name: "restore_preview", Access: Reads}
	PlanRestore    = Method[Restoring, RestorePlan]{Name: "restore_plan"}
	Restore        = Method[None, None]{Name: "restore"}
	// Integrate adds our hooks to settings.json, or removes them, and reports whether the file changed.
	Integrate    = Method[Wiring, bool]{Name: "integrate"}
	InstallSkill = Method[None, Outcome]{Name: "install_skill"}
	Journal      = Method[Transcripts, Journaled]{Name: "journal", Access: AgentsToo}
)

// BackedUp is a snapshot that was taken. Failure says why the step after it, such as the push, failed.
type BackedUp struct {
	backup.Result
	Mirrored bool
	Failure  string
}

// MirrorKey is an age public key or key file, or else a passphrase.
type MirrorKey struct {
	Key        string
	Passphrase []byte
}

// Restoring says what to restore.
type Restoring struct {
	// Path is a file or folder in Claude Code's folder. At is a snapshot's id or a time.
	Path, At string
	// Servers asks for the MCP servers of .claude.json, and nothing else.
	Servers bool
	// Mirror restores from the mirror at Remote or, without that, from the one in config.toml.
	Mirror bool
	Remote string
	// A mirror that needs a passphrase, and is given none, fails with the code NeedsPassphrase.
	KeyFile    string
	Passphrase []byte
}

// RestorePlan is what a restore would do. Writes is false if it has no file to write.
type RestorePlan struct {
	backup.Plan
	Writes bool
}

// Wiring says whether our hooks should be in settings.json.
type Wiring struct{ Wired bool }

// Transcripts picks some by their paths, or all.
type Transcripts struct{ Paths []string }

// Journaled lists the notes that were written. Failure says why others were not.
type Journaled struct {
	Entries []journal.Entry
	Failure string
}
