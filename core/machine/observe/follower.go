package observe

import (
	"os"
	"strings"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// follower reads the pinned conversation's transcript as it grows, each byte once.
type follower struct {
	conversation, expected string
	path                   string
	inode                  uint64
	size, read             int64
	tail                   transcript.Tail

	// parted is the pair of prompts that split was worked out for.
	parted [2]string
	split  core.Split

	known   bool
	print   transcript.Fingerprint
	writers transcript.Writers
}

func (f *follower) update(a core.Agent, o *core.Observation) {
	if a.Pin.ID == "" {
		return
	}
	expected := claude.ExpectedTranscript(a, a.Pin)
	info, err := os.Stat(f.path)
	// Every project is searched only when something has changed: a new agent has no file for a long time.
	if f.conversation != a.Pin.ID || f.expected != expected || err != nil && (f.inode != 0 || !a.Run.Body.Exists()) {
		path, _ := claude.TranscriptOf(a, a.Pin)
		*f = follower{conversation: a.Pin.ID, expected: expected, path: path}
		info, err = os.Stat(f.path)
	}
	if err != nil {
		return
	}
	if home.Inode(info) != f.inode || info.Size() != f.size {
		f.advance(a, info, o)
	}
	o.Tail = core.Tail(f.tail)
	o.Read = f.read
	if o.Stored == core.Unchecked && f.tail.LastPrompt != "" {
		o.Stored = core.Resumable
	}
	o.Split = f.splitOf(a.Run.Sync)
	o.Rejoined = o.Split == core.InSync && f.parted == [2]string{a.Run.Sync.Own, a.Run.Sync.Foreign}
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
		*f = follower{conversation: f.conversation, expected: f.expected, path: f.path, inode: home.Inode(info)}
		f.read, _ = file.LastTurn()
		if a.Run.Sync.Read > 0 || a.Run.Body.Fresh {
			f.read = min(f.read, classified)
		} else {
			classified = file.Size // a conversation that the body has just loaded whole
		}
	}
	f.size = file.Size
	f.read, _ = file.Rows(f.read, func(r *transcript.Row) bool {
		if !r.Whole {
			return false
		}
		f.tail.Add(r)
		f.writers.Note(r)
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
	if pair := [2]string{s.Own, s.Foreign}; pair != f.parted {
		file, err := transcript.Open(f.path)
		if err != nil {
			return f.split
		}
		defer file.Close()
		parting, err := file.Part(s.Own, s.Foreign)
		switch {
		case err != nil:
			return f.split
		case len(parting.B) == 0:
			f.split = core.InSync
		case len(parting.A) == 0:
			f.split = core.Behind
		default:
			f.split = core.Diverged
		}
		f.parted = pair
	}
	return f.split
}

func (f *follower) recordedMode() (recorded core.RecordedMode) {
	file, err := transcript.Open(f.path)
	if err != nil {
		return recorded
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		recorded.Written = info.ModTime()
	}
	mode, none, _ := file.ModeRow() // what cannot be read says nothing
	recorded.Mode = core.ParseMode(mode)
	recorded.None = none
	return recorded
}

// Transcript returns the path of the pinned conversation's file, and its size when last read.
func (ob *Observer) Transcript() (path string, size int64) { return ob.follower.path, ob.follower.size }

// Card describes the agent's twin. The first call reads the whole transcript, unless that is cached.
func (ob *Observer) Card(a core.Agent, o core.Observation) core.TwinCard {
	f := &ob.follower
	if f.inode != 0 && !f.known {
		f.writers = ob.catalog(a).Writers(f.path)
		f.known = true
	}
	const young = 1 << 20 // first words may still be to come
	if f.inode != 0 && (f.print.ID == "" || f.print.FirstMessage == "" && len(o.Prompts) > 0 && f.size < young) {
		f.print, _ = catalog.Fingerprint(f.path)
	}
	facts := core.TwinFacts{
		Entrypoint: f.print.Entrypoint, FirstMessage: f.print.FirstMessage, Born: f.print.Born, Holders: o.Holders, Chats: ob.Chats(),
	}
	for _, w := range f.writers.List {
		if w.Last.After(facts.LastForeign) {
			facts.LastForeign = w.Last
		}
		if core.SurfaceOf(w.Entrypoint) == core.SurfaceDesktop && w.Last.After(facts.LastDesktop) {
			facts.LastDesktop = w.Last
		}
	}
	return core.CardOf(a, o, facts)
}
