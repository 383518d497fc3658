package tui

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"waterbear/core"
	"waterbear/tui/look"
)

// search finds words in every conversation of every machine, as they are typed.
type search struct {
	*app
	hosts []string
	input *textinput.Model
	stop  context.CancelFunc
	// waiting counts the machines that have not answered the present query.
	waiting int
	hits    []hit
	problem string
	at      int
	// use attaches to a conversation's agent, or offers to make one.
	use func(hit) (overlay, tea.Cmd)
}

type hit struct {
	host string
	core.Conversation
}

type hitsMsg struct {
	query, host string
	found       []core.Conversation
	err         error
}

func (m *model) search() {
	s := &search{app: m.app, hosts: []string{""}, input: m.newInput("", `words, or a "phrase"`), stop: func() {}, use: m.useHit}
	for _, h := range m.snapshot.Hosts {
		if h.Linked && h.SameAs == "" {
			s.hosts = append(s.hosts, h.Name)
		}
	}
	s.input.Focus()
	m.overlay = s
}

func (m *model) useHit(h hit) (overlay, tea.Cmd) {
	if h.Agent != "" {
		return nil, m.attach(core.AgentView{Name: core.OnHost(h.host, string(h.Agent))})
	}
	name := m.field("Name", core.SuggestName(cmp.Or(string(h.Title), filepath.Base(string(h.Dir)))), "")
	return m.newForm("Bring it back as an agent", func() (tea.Cmd, error) {
		req := core.Installation{Name: core.OnHost(h.host, name.text()), Session: h.SessionID, NoPin: true}
		if _, exists := m.snapshot.Find(req.Name); exists {
			return nil, errors.New("there is already an agent named " + req.Name)
		}
		return m.install(req), nil
	}, name), nil
}

// ask drops the hits of the last query, and asks every machine.
func (s *search) ask() tea.Cmd {
	s.stop()
	ctx, stop := context.WithCancel(s.ctx)
	s.stop = stop
	s.hits = nil
	s.problem = ""
	s.at = 0
	s.waiting = 0
	query := s.input.Value()
	if len(core.ParseQuery(query)) == 0 {
		return nil
	}
	var cmds []tea.Cmd
	for _, host := range s.hosts {
		s.waiting++
		cmds = append(cmds, tea.Tick(dwell, func(time.Time) tea.Msg {
			found, err := s.core.Conversations(ctx, host, query)
			if ctx.Err() != nil {
				return nil
			}
			return hitsMsg{query, host, found, err}
		}))
	}
	return tea.Batch(cmds...)
}

func (s *search) add(msg hitsMsg) {
	s.waiting--
	s.problem = cmp.Or(core.Describe("", msg.err), s.problem)
	for _, c := range msg.found {
		s.hits = append(s.hits, hit{msg.host, c})
	}
	if s.at == 0 { // once a person is choosing, no row moves
		slices.SortStableFunc(s.hits, func(a, b hit) int { return b.Updated.Compare(a.Updated.Time) })
	}
}

func (s *search) update(msg tea.Msg) (_ overlay, cmd tea.Cmd) {
	if found, ok := msg.(hitsMsg); ok && found.query == s.input.Value() {
		s.add(found)
	}
	switch key := keyOf(msg); key {
	case "esc":
		s.stop()
		return nil, nil
	case "enter":
		if s.at < len(s.hits) {
			return s.open(s.hits[s.at])
		}
	case "up", "down", "wheelup", "wheeldown":
		s.at = max(min(s.at+scrollSteps[key], len(s.hits)-1), 0)
	default:
		before := s.input.Value()
		*s.input, cmd = s.input.Update(msg)
		if s.input.Value() != before {
			cmd = tea.Batch(cmd, s.ask())
		}
	}
	return s, cmd
}

func (s *search) view(width, height int) (string, []string, string) {
	s.input.SetWidth(width - 3)
	lines := []string{s.Accent("/ ") + s.input.View(), ""}
	shown := max(min(height-3, 24)/2, 1)
	first := max(s.at-shown+1, 0)
	for i := first; i < min(first+shown, len(s.hits)); i++ {
		lines = append(lines, s.draw(s.hits[i], i == s.at)...)
	}
	switch {
	case s.problem != "":
		lines = append(lines, s.Bad(core.Line(s.problem)))
	case s.waiting > 0:
		lines = append(lines, s.Muted("Searching…"))
	case len(s.hits) == 0 && s.input.Value() != "":
		lines = append(lines, s.Muted("Nobody has said that."))
	}
	return "Search every conversation", lines, core.Count(len(s.hits), "hit") + " · enter read · esc close"
}

func (s *search) draw(h hit, selected bool) []string {
	mark := "  "
	if selected {
		mark = s.Accent("▌ ")
	}
	head := s.Bold(core.Excerpt(string(cmp.Or(h.Title, h.FirstMessage)), 40))
	if h.Agent != "" {
		head = s.Other("["+core.OnHost(h.host, string(h.Agent))+"] ") + head
	}
	where := s.Muted("  " + core.Span(s.now().Sub(h.Updated.Time)) + "  " + core.OnHost(h.host, look.Path(string(h.Dir), s.home)))
	passage := s.Muted(string(h.FirstMessage))
	if h.Passage != nil {
		passage = s.Passage(*h.Passage)
	}
	return []string{mark + head + where, mark + "  " + strings.ReplaceAll(passage, "\n", " ")}
}

// reading is a hit's conversation, open at its passage.
type reading struct {
	*search
	hit    hit
	reader *reader
}

func (s *search) open(h hit) (overlay, tea.Cmd) {
	r := s.newReader(core.AgentView{Name: core.OnHost(h.host, "")})
	r.past = h.SessionID
	if p := h.Passage; p != nil && len(p.Marks) > 0 {
		terms := core.ParseQuery(s.input.Value())
		r.whole(func(r *reader) { r.showRow(p.Offset, terms) })
	}
	return &reading{s, h, r}, r.load()
}

func (r *reading) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch key := keyOf(msg); key {
	case "esc", "q":
		return r.search, nil
	case "enter":
		return r.use(r.hit)
	case "g", "home":
		r.reader.toStart()
	case "G", "end":
		r.reader.toEnd()
	case "y":
		return r, tea.SetClipboard(r.reader.answer())
	case "":
		if found, ok := msg.(hitsMsg); ok && found.query == r.input.Value() {
			r.add(found)
		}
	default:
		r.reader.scroll(scrollSteps[key])
	}
	return r, r.reader.load()
}

func (r *reading) view(width, height int) (string, []string, string) {
	action := "enter bring it back as an agent"
	if r.hit.Agent != "" {
		action = "enter attach to " + string(r.hit.Agent)
	}
	return core.Excerpt(string(cmp.Or(r.hit.Title, r.hit.FirstMessage)), 60), r.reader.view(width, height), action + " · esc back"
}
