// Package usage counts tokens by agent, model and day, from the transcripts.
package usage

import (
	"cmp"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// Row is what one agent used of one model on one day. Agent is empty for conversations that have none.
type Row struct {
	Agent core.Text `json:"agent"`
	Model core.Text `json:"model"`
	Day   core.Text `json:"day"`
	// Subagent is the type of subagent, or MainThread. It is empty unless the rows were split by it.
	Subagent string `json:"subagent,omitempty"`
	transcript.Tokens
	Sum int64 `json:"total"`
}

// Meter adds up replies. It can be asked again, and then reads only what is new.
type Meter struct {
	// Since leaves out what came before.
	Since time.Time
	// Split keeps each type of subagent apart.
	Split bool

	mu      sync.Mutex
	read    map[string]int64
	replies map[uint64]reply
	models  map[string]string
}

type reply struct {
	conversation, model, subagent string
	time                          time.Time
	tokens                        transcript.Tokens
	// written is when the transcript that it was found in last changed.
	written int64
}

type source struct {
	path, conversation, subagent string
	size, written                int64
}

var seed = maphash.MakeSeed()

// Read takes in every transcript of a Claude Code folder, subagents' included.
func (m *Meter) Read(dir claude.Dir) {
	m.begin()
	var sources []source
	root := dir.Projects() + "/"
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".jsonl") {
			return nil //nolint:nilerr // a folder that cannot be read hides nothing else
		}
		// A subagent's file is in a folder named after its conversation.
		parts := strings.Split(strings.TrimPrefix(path, root), "/")
		if info, err := entry.Info(); err == nil && len(parts) > 1 && info.Size() != m.read[path] && !info.ModTime().Before(m.Since) {
			sources = append(sources, source{path, transcript.ID(parts[1]), "", info.Size(), info.ModTime().UnixNano()})
		}
		return nil
	})
	slices.SortFunc(sources, func(a, b source) int { return cmp.Compare(b.size, a.size) })
	parallel.Each(len(sources), func(i int) { m.readFile(sources[i]) })
}

func (m *Meter) begin() {
	if m.read == nil {
		m.read = map[string]int64{}
		m.replies = map[uint64]reply{}
		m.models = map[string]string{}
	}
}

func (m *Meter) readFile(s source) {
	f, err := transcript.Open(s.path)
	if err != nil {
		return
	}
	defer f.Close()
	if m.Split {
		s.subagent = subagentOf(s.path)
	}
	m.mu.Lock()
	from := m.read[s.path]
	m.mu.Unlock()
	if from > f.Size {
		from = 0
	}
	read, _ := f.Replies(from, func(r transcript.Reply) {
		if !r.Time.Before(m.Since) {
			m.add(r, s)
		}
	})
	m.mu.Lock()
	m.read[s.path] = read
	m.mu.Unlock()
}

// add counts a reply once. Its later rows can report more output, and a fork repeats it:
// it belongs to the transcript that stopped first.
func (m *Meter) add(r transcript.Reply, s source) {
	key := maphash.Comparable(seed, [2]string{r.ID, r.Request})
	if r.ID == "" {
		key = maphash.Comparable(seed, r)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	model, known := m.models[r.Model]
	if !known {
		model = strings.Clone(r.Model)
		m.models[model] = model
	}
	kept, seen := m.replies[key]
	if !seen || s.written < kept.written {
		kept.conversation = s.conversation
		kept.written = s.written
		kept.time = r.Time
	}
	if m.Split && r.Relayed {
		kept.subagent = cmp.Or(kept.subagent, unknownType)
	} else {
		kept.subagent = s.subagent
	}
	if r.Tokens.Total() > kept.tokens.Total() {
		kept.model = model
		kept.tokens = r.Tokens
	}
	m.replies[key] = kept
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
	rows := make([]Row, 0, len(m.replies))
	days := map[int64]core.Text{}
	for _, r := range m.replies {
		const quarterHour = 900 // every zone's days begin on one
		slot := r.time.Unix() / quarterHour
		if days[slot] == "" {
			days[slot] = core.Text(r.time.Local().Format(time.DateOnly))
		}
		rows = append(rows, Row{Agent: owners[r.conversation], Model: core.Text(r.model), Day: days[slot], Subagent: r.subagent, Tokens: r.tokens})
	}
	return Group(rows, func(r Row) Row { return Row{Agent: r.Agent, Model: r.Model, Day: r.Day, Subagent: r.Subagent} })
}

// Group adds up the rows that have the same key, by day and then with the largest first.
func Group(rows []Row, key func(Row) Row) []Row {
	sums := map[Row]transcript.Tokens{}
	for _, r := range rows {
		k := key(r)
		sums[k] = sums[k].Plus(r.Tokens)
	}
	grouped := make([]Row, 0, len(sums))
	for r, tokens := range sums {
		r.Tokens = tokens
		r.Sum = tokens.Total()
		grouped = append(grouped, r)
	}
	slices.SortFunc(grouped, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.Sum, a.Sum), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Subagent, b.Subagent))
	})
	return grouped
}

// ByAgent is a key for Group.
func ByAgent(r Row) Row { return Row{Agent: r.Agent} }

// ByModel is a key for Group.
func ByModel(r Row) Row { return Row{Model: r.Model} }

// ByDay is a key for Group.
func ByDay(r Row) Row { return Row{Day: r.Day} }

// BySubagent is a key for Group.
func BySubagent(r Row) Row { return Row{Subagent: r.Subagent, Model: r.Model} }

// Label names a row of a grouping.
func (r Row) Label() string {
	if r.Subagent != "" {
		return core.Line(r.Subagent + ", " + shortModel(r.Model))
	}
	return core.Line(string(cmp.Or(r.Day, r.Model, r.Agent, "(no agent)")))
}

// Midnight is the start of the day that is so many days before now's.
func Midnight(now time.Time, daysAgo int) time.Time {
	y, m, d := now.Date()
	return time.Date(y, m, d-daysAgo, 0, 0, 0, 0, now.Location())
}
