package usage

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// Meter adds up replies. It reads only what is new: since it was last asked or, with a cache, since any was.
type Meter struct {
	// Since leaves out what came before.
	Since time.Time
	// Split keeps each type of subagent apart.
	Split bool
	// Cache is nil for a meter that lives long enough to need none.
	Cache *home.Home

	// projects has the ledgers of each project's folder, by their files' paths within it.
	projects map[string]ledgers
}

type ledgers map[string]*ledger

// Read takes in every transcript of a Claude Code folder, subagents' included.
func (m *Meter) Read(dir claude.Dir) {
	if m.projects == nil {
		m.projects = map[string]ledgers{}
	}
	projects, _ := os.ReadDir(dir.Projects())
	read := make([]ledgers, len(projects))
	parallel.Each(len(projects), func(i int) { read[i] = m.project(dir.Path("projects", projects[i].Name())) })
	for i, project := range projects {
		m.projects[dir.Path("projects", project.Name())] = read[i]
	}
}

func (m *Meter) project(dir string) ledgers {
	if m.Cache == nil { // what was used today stays used, even once its transcript is deleted
		now, _ := m.update(dir, m.projects[dir], m.Since)
		maps.Copy(now, m.projects[dir])
		return now
	}
	path := catalog.CachePath(*m.Cache, "usage", dir)
	known := catalog.Load[ledgers](path)
	now, changed := m.update(dir, known, time.Time{})
	if changed || len(now) != len(known) {
		catalog.Save(path, now)
	}
	return now
}

// update brings the ledgers of a project's transcripts up to date, with their replies from a time on.
func (m *Meter) update(dir string, known ledgers, from time.Time) (now ledgers, changed bool) {
	now = ledgers{}
	var stale []string
	stamps := map[string]core.FileStamp{}
	eachTranscript(dir, func(name string, info fs.FileInfo) {
		l := known[name]
		wanted := !info.ModTime().Before(m.Since)
		if l == nil && wanted { // a subagent's file is in a folder named after its conversation
			top, _, _ := strings.Cut(name, "/")
			l = &ledger{Conversation: transcript.ID(top)}
		}
		if l == nil {
			return
		}
		now[name] = l
		if stamp := home.StampOf(info); wanted && stamp != l.FileStamp {
			stale = append(stale, name)
			stamps[name] = stamp
		}
	})
	slices.SortFunc(stale, func(a, b string) int { return cmp.Compare(stamps[b].Size, stamps[a].Size) })
	parallel.Each(len(stale), func(i int) { now[stale[i]].update(filepath.Join(dir, stale[i]), stamps[stale[i]], from) })
	return now, len(stale) > 0
}

func eachTranscript(dir string, visit func(name string, info fs.FileInfo)) {
	root := dir + "/"
	_ = filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".jsonl") {
			return nil //nolint:nilerr // a folder that cannot be read hides nothing else
		}
		if info, err := file.Info(); err == nil {
			visit(strings.TrimPrefix(path, root), info)
		}
		return nil
	})
}

// reply is one call of the API, however many rows and transcripts tell of it.
type reply struct {
	// first is the transcript that stopped first, whose conversation it belongs to.
	first           *ledger
	time            int64
	model, subagent string
	tokens          transcript.Tokens
}

// replies counts each once. Its later rows can report more output, and a fork repeats it.
func (m *Meter) replies() []reply {
	most := 0
	for range m.entries {
		most++
	}
	all := make([]reply, 0, most)
	places := make(map[int64]int32, most)
	for l, e := range m.entries {
		place, seen := places[e[keyAt]]
		if !seen {
			place = int32(len(all))
			places[e[keyAt]] = place
			all = append(all, reply{})
		}
		all[place].add(*e, l)
	}
	return all
}

// entries yields every ledger's entries, from Since on.
func (m *Meter) entries(yield func(*ledger, *entry) bool) {
	since := m.Since.UnixMilli()
	for _, project := range m.projects {
		for _, l := range project {
			for i := range l.Replies {
				if e := &l.Replies[i]; e[timeAt] >= since && !yield(l, e) {
					return
				}
			}
		}
	}
}

func (r *reply) add(e entry, l *ledger) {
	if r.first == nil || l.Modified < r.first.Modified {
		r.first = l
		r.time = e[timeAt]
	}
	if e[relayedAt] != 0 {
		r.subagent = cmp.Or(r.subagent, unknownType)
	} else {
		r.subagent = l.Subagent
	}
	if known := uint64(e[modelAt]) < uint64(len(l.Models)); known && e.tokens().Total() > r.tokens.Total() {
		r.model = l.Models[e[modelAt]]
		r.tokens = e.tokens()
	}
}

// Rows returns the totals. An agent is credited with every conversation that it has had pinned.
func (m *Meter) Rows(agents []core.Agent) []Row {
	owners := map[string]core.Text{}
	for _, a := range agents {
		for _, pin := range a.Earlier {
			owners[pin.ID] = core.Text(a.Name)
		}
	}
	for _, a := range agents {
		owners[a.Pin.ID] = core.Text(a.Name)
	}
	var rows []Row
	var last reply
	for _, r := range m.replies() {
		const quarterHour = 900_000 // every zone's days begin on one
		alike := r.first == last.first && r.time/quarterHour == last.time/quarterHour && r.model == last.model && r.subagent == last.subagent
		if !alike {
			row := Row{Agent: owners[r.first.Conversation], Model: core.Text(r.model), Day: core.Text(time.UnixMilli(r.time).Format(time.DateOnly))}
			if m.Split {
				row.Subagent = r.subagent
			}
			rows = append(rows, row)
		}
		rows[len(rows)-1].Tokens = rows[len(rows)-1].Plus(r.tokens)
		last = r
	}
	return Group(rows, func(r Row) Row { return Row{Agent: r.Agent, Model: r.Model, Day: r.Day, Subagent: r.Subagent} })
}
