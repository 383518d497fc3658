package transcript

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Fingerprint is what identifies a conversation, read from the two ends of its transcript.
type Fingerprint struct {
	ID, Dir, Title string
	Entrypoint     string
	FirstMessage   string
	// Opening is the plan's heading, or the command, that it began with in place of a message.
	Opening string `json:",omitempty"`
	// Spoke is the time of the last message, and is zero when there is none.
	Born, Spoke time.Time
	// LastMessage is the uuid of that message.
	LastMessage string
	Messages    bool
	// Replied means that the rows which tell of its descent have all been written.
	Replied   bool
	Sidechain bool `json:",omitempty"`
	// Understood is false for a file that has lines but no row of a known shape.
	Understood bool
	Evidence   Evidence
}

// Evidence is what a transcript says of its own descent.
type Evidence struct {
	Root                  string
	CopiedFrom, StartedAs string `json:",omitempty"`
	ForkedFrom            string `json:",omitempty"`
	HandedFrom            string `json:",omitempty"`
	ContinuedIn           string `json:",omitempty"`
	// Shared is left for a caller that can open the other transcript.
	Shared bool `json:",omitempty"`
}

const (
	excerpt = 400
	// FirstWordsReach is how far a conversation that began without a person is read for their first words.
	FirstWordsReach = 2 << 20
	// titleReach is how far from the end a title is looked for. Claude Code repeats it there.
	titleReach = 64 << 10
)

// ID is the conversation that a transcript belongs to. The rows' own ids may be a parent's.
func ID(path string) string { return strings.TrimSuffix(filepath.Base(path), ".jsonl") }

// Fingerprint reads as little of the file as it can.
func (f File) Fingerprint() (Fingerprint, error) {
	p, err := f.Head()
	if err != nil || p.Sidechain {
		return p, err
	}
	return p, p.tail(f)
}

// Head is the part of the fingerprint that the first rows give.
func (f File) Head() (Fingerprint, error) {
	p := Fingerprint{ID: ID(f.Name()), Understood: f.Size == 0}
	r := new(Row)
	_, err := Forward(f, 0, func(line *Line) bool {
		routine := p.Replied && line.shape() != otherRow
		if !routine && r.parse(line) {
			p.head(r)
			if !p.Replied && p.FirstMessage == "" {
				p.opening(r)
			}
			p.Replied = p.Replied || r.Type == "assistant"
		}
		searching := p.FirstMessage == "" && line.Start < FirstWordsReach
		incomplete := searching || !p.Replied
		return !p.Sidechain && incomplete
	})
	return p, err
}

func (p *Fingerprint) head(r *Row) {
	p.Understood = true
	if p.Born.IsZero() {
		p.Born = r.Time()
	}
	first(&p.Entrypoint, r.Entrypoint)
	first(&p.Dir, r.Cwd)
	if r.Type == "custom-title" {
		p.Title = keep(r.Value)
	}
	if r.UUID == "" {
		return
	}
	e := &p.Evidence
	if e.Root == "" {
		e.Root = keep(r.UUID)
		e.ForkedFrom = keep(r.ForkedFrom)
		p.Sidechain = r.Sidechain
		if r.Sidechain {
			p.ID = keep(r.SessionID)
		} else if r.SessionID != p.ID {
			first(&e.CopiedFrom, r.SessionID)
		}
	}
	if r.StartedAs != p.ID {
		first(&e.StartedAs, r.StartedAs)
	}
	if p.FirstMessage == "" {
		p.FirstMessage = keep(r.Typed())
	}
	spoken := !p.Messages && r.IsMessage() && !r.Meta && !strings.HasPrefix(r.brief(), interrupted)
	p.Messages = p.Messages || spoken
}

// opening reads a row that comes before anything has been said.
func (p *Fingerprint) opening(r *Row) {
	if r.Type != "user" || r.Meta {
		return
	}
	e := &p.Evidence
	if from := handedFrom(r); from != "" && from != p.ID && e.HandedFrom == "" {
		e.HandedFrom = strings.Clone(from)
		e.Root = keep(r.UUID) // any rows before it are left over from the old conversation
	}
	if plan, ok := strings.CutPrefix(r.Text(), planOpening); ok {
		heading, _, _ := strings.Cut(strings.TrimSpace(plan), "\n")
		p.Opening = keep(strings.TrimLeft(heading, "# "))
	} else if strings.HasPrefix(r.Text(), "<command-message>") {
		first(&p.Opening, keep(r.Request()))
	}
}

func first(field *string, value string) {
	if *field == "" {
		*field = strings.Clone(value)
	}
}

var transcriptPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`read the full transcript at: .*?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl`)
})

// handedFrom finds the transcript that an opening compaction summary or accepted plan points to.
func handedFrom(r *Row) string {
	text := r.Text()
	byPerson := r.Source == "typed" || !strings.HasPrefix(text, planOpening)
	if !r.Summary && byPerson {
		return ""
	}
	all := transcriptPath().FindAllStringSubmatch(text, -1)
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1][1]
}

func (p *Fingerprint) tail(f File) error {
	var named, generated, moved, last string
	spoke := !p.Messages
	err := f.RowsBack(func(r *Row) bool {
		switch {
		case r.Type == "custom-title":
			first(&named, r.Value)
		case r.Type == "ai-title":
			first(&generated, r.Value)
		case r.Type == "relocated":
			first(&moved, r.Value)
		case r.Type == "continued-in" && p.Spoke.IsZero():
			first(&p.Evidence.ContinuedIn, r.Value) // void once a real message follows it
		case r.IsMessage() && !spoke:
			p.Spoke = r.Time()
			p.LastMessage = keep(r.UUID)
			last = strings.Clone(r.Cwd)
			spoke = true
		}
		untitled := named == "" && generated == "" && f.Size-r.Start < titleReach
		return !spoke || untitled
	})
	p.Title = keep(cmp.Or(named, p.Title, generated))
	p.Dir = cmp.Or(moved, p.Dir)
	// A row's cwd follows the agent's own `cd`, which stays inside the folder. One outside it
	// means that the conversation was resumed from elsewhere.
	if moved == "" && last != "" && !strings.HasPrefix(last+"/", strings.TrimSuffix(p.Dir, "/")+"/") {
		p.Dir = last
	}
	return err
}
