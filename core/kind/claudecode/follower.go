package claudecode

import (
	"slices"
	"time"

	"waterbear/core/kind"

	"os"
	"strings"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/transcript"
)

// follower reads the pinned conversation's transcript as it grows, each byte once.
type follower struct {
	kind                   *Kind
	conversation, expected string
	path                   string
	inode                  uint64
	size, read             int64
	tail                   transcript.Tail

	// compared is the pair of prompts that split was worked out for.
	compared [2]string
	split    core.Split

	print   transcript.Fingerprint
	writers transcript.Writers
	caller  callerSkills
}

// Follow implements kind.Transcripts.
func (k *Kind) Follow() kind.Follower { return &follower{kind: k} }

func (f *follower) Path() string { return f.path }

func (f *follower) Observe(a core.Agent, o *core.Observation) {
	if a.Pin.ID == "" {
		return
	}
	info, err := f.locate(a)
	if err != nil {
		return
	}
	if home.Inode(info) != f.inode || info.Size() != f.size {
		f.advance(a, info, o)
	}
	o.Tail = core.Tail(f.tail)
	o.Drop = dropOf(f.tail)
	o.Size = f.size
	o.Read = f.read
	if o.Stored == core.Unchecked && f.tail.LastPrompt != "" {
		o.Stored = core.Resumable
	}
	o.Split = f.splitOf(a.Run.Sync)
	o.Rejoined = o.Split == core.InSync && f.compared == [2]string{a.Run.Sync.Own, a.Run.Sync.Foreign}
	if !a.Todo.UnreadSince.IsZero() && !a.Run.Body.Exists() {
		o.Unread = f.unread(a.Todo.UnreadSince, o.Now)
	}
	if caller := a.Todo.Handover.Caller; caller.PID != 0 && !a.Run.Body.Exists() {
		o.GuardSkills = f.callersSkills(a, caller)
	}
	exited := o.Presence == core.Dead && o.Exit.Signal == 0
	takingOver := a.Todo.Takeover == core.TakeoverPinned && a.NeedsBody()
	if exited || takingOver {
		o.Recorded = f.recordedMode(info)
	}
}

// locate searches every project only when something has changed: a new agent has no file for a long time.
func (f *follower) locate(a core.Agent) (os.FileInfo, error) {
	expected := claude.ExpectedTranscript(a, a.Pin)
	info, err := os.Stat(f.path)
	mayBeElsewhere := f.inode != 0 || !a.Run.Body.Exists()
	lost := err != nil && mayBeElsewhere
	if f.conversation == a.Pin.ID && f.expected == expected && !lost {
		return info, err
	}
	path, _ := claude.TranscriptOf(a, a.Pin)
	*f = follower{kind: f.kind, conversation: a.Pin.ID, expected: expected, path: path}
	return os.Stat(path)
}

func dropOf(tail transcript.Tail) core.Drop {
	drop := core.Drop{At: tail.DropAt, Detail: core.Excerpt(strings.TrimPrefix(tail.Drop, "Remote Control disconnected — "), 160)}
	switch {
	case strings.HasPrefix(tail.Drop, transcript.ClosedLink):
		drop.Cause = core.DropClosed
	case strings.Contains(tail.Drop, "another device"), strings.Contains(tail.Drop, "took over"):
		drop.Cause = core.DropEnded
	case strings.Contains(tail.Drop, "/login"):
		drop.Cause = core.DropLogin
	}
	return drop
}

// unread leaves out rings, which our own queue gives again.
func (f *follower) unread(since, now time.Time) (found core.Fact[[]core.Unread]) {
	file, err := transcript.Open(f.path)
	if err != nil {
		return found.Doubted(err.Error())
	}
	defer file.Close()
	queued, err := file.Unread(since)
	if err != nil {
		return found.Doubted(err.Error())
	}
	found = core.KnownAt(found.Value, now)
	for _, m := range queued {
		if !strings.HasPrefix(m.Text, core.RingPrefix) && !strings.HasPrefix(m.Text, "Another Claude session") {
			found.Value = append(found.Value, core.Unread(m))
		}
	}
	return found
}

// callersSkills lists the guarding skills that the caller of a handover has loaded. Each row is read once.
func (f *follower) callersSkills(a core.Agent, caller core.Process) []string {
	seen := &f.caller
	if seen.process != caller {
		*seen = callerSkills{process: caller}
	}
	file, err := transcript.Open(f.path)
	if err != nil {
		return seen.names
	}
	defer file.Close()
	started := proc.Started(caller)
	seen.read, _ = file.Rows(seen.read, func(r *transcript.Row) bool { // what cannot be read is not resumed either
		if name := guardSkillIn(a, r, started); name != "" && !slices.Contains(seen.names, name) {
			seen.names = append(seen.names, name)
		}
		return r.Whole
	})
	return seen.names
}

// callerSkills is what has been found up to an offset in the transcript.
type callerSkills struct {
	process core.Process
	read    int64
	names   []string
}

// guardSkillIn names the skill that a row has loaded, if that was after a time and it has a blocking hook.
func guardSkillIn(a core.Agent, r *transcript.Row, since time.Time) string {
	if name, folder := r.Skill(); name != "" && r.Time().After(since) && claude.SkillGuards(a, name, folder) {
		return strings.Clone(name)
	}
	return ""
}

func (f *follower) recordedMode(info os.FileInfo) core.RecordedMode {
	file, err := transcript.Open(f.path)
	if err != nil {
		return core.RecordedMode{}
	}
	defer file.Close()
	mode, none, _ := file.ModeRow() // what cannot be read says nothing
	return core.RecordedMode{Mode: core.ParseMode(mode), None: none, Written: info.ModTime()}
}

func (f *follower) advance(a core.Agent, info os.FileInfo, o *core.Observation) {
	file, err := transcript.Open(f.path)
	if err != nil {
		return
	}
	defer file.Close()
	classified := a.Run.Sync.Read
	if classified > file.Size {
		classified = 0 // the file was deleted and begun again
	}
	if home.Inode(info) != f.inode || file.Size < f.read {
		*f = follower{kind: f.kind, conversation: f.conversation, expected: f.expected, path: f.path, inode: home.Inode(info)}
		if a.Run.Sync.Read == 0 && !a.Run.Body.Fresh {
			classified = file.Size // a conversation that the body has just loaded whole
		}
		f.read = transcript.File{File: file.File, Size: classified}.WholeEnd()
		f.tail = f.kind.catalog(a).Tail(file, f.read)
	}
	f.size = file.Size
	f.read, _ = file.Rows(f.read, func(r *transcript.Row) bool {
		if !r.Whole {
			return false
		}
		f.tail.Add(r)
		f.writers.Note(r)
		if name := guardSkillIn(a, r, a.Run.Body.Started); name != "" {
			o.GuardSkills = append(o.GuardSkills, name)
		}
		if text, ok := r.Prompt(); ok && r.End > classified {
			o.Prompts = append(o.Prompts, core.Prompt{
				UUID: strings.Clone(r.UUID), ID: r.PromptID, Entrypoint: r.Entrypoint, Text: text, End: r.End, At: r.Time(),
				Typed: r.Source == "typed" && r.Typed() != "",
			})
		}
		return true
	})
}

func (f *follower) splitOf(s core.Sync) core.Split {
	if s.Foreign == "" {
		return core.InSync
	}
	if pair := [2]string{s.Own, s.Foreign}; pair != f.compared {
		file, err := transcript.Open(f.path)
		if err != nil {
			return f.split
		}
		defer file.Close()
		divergence, err := file.Diverge(s.Own, s.Foreign)
		switch {
		case err != nil:
			return f.split
		case len(divergence.B) == 0:
			f.split = core.InSync
		case len(divergence.A) == 0:
			f.split = core.Behind
		default:
			f.split = core.Diverged
		}
		f.compared = pair
	}
	return f.split
}
