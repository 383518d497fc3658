package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"waterbear/core"
)

// row is one line of the list: an agent, a session that is not persisted, one of the bash
// waterbear's agents, or a heading.
type row struct {
	// key is empty for a heading.
	key     string
	agent   core.AgentView
	session core.SessionView
	bash    string
	heading string
}

// list is the pane of agents. Its selection is a key and not a position, so it follows
// an agent when the rows reorder.
type list struct {
	*app
	all, rows []row
	selected  string
	// wanted is selected as soon as it appears.
	wanted    string
	top       int
	filtering bool
	input     *textinput.Model
}

func (l *list) filter() string {
	if l.input == nil {
		return ""
	}
	return l.input.Value()
}

func (l *list) fill(s core.Snapshot, bash []string) {
	agents := slices.Clone(s.Agents)
	slices.SortFunc(agents, func(a, b core.AgentView) int {
		return cmp.Or(a.State.Rank()-b.State.Rank(), strings.Compare(a.Name, b.Name))
	})
	l.all = l.all[:0]
	for _, v := range agents {
		l.all = append(l.all, row{key: v.Name, agent: v})
	}
	for _, session := range s.Sessions {
		l.all = append(l.all, row{key: fmt.Sprint("pid ", session.PID), session: session})
	}
	for _, name := range bash {
		l.all = append(l.all, row{key: "bash " + name, bash: name})
	}
	l.sift()
}

// sift applies the filter. If the selected row has gone, its neighbour is selected.
func (l *list) sift() {
	was := l.index()
	apart := false
	l.rows = nil
	for _, r := range l.all {
		v := r.agent
		s := r.session
		if query := l.filter(); query != "" && !core.Matches(query, r.key, v.Title, v.Dir, string(v.Branch), string(v.State), strings.Join(v.Marks(), " "), string(s.Title), s.Dir, string(s.State)) {
			continue
		}
		if v.Name == "" && !apart {
			l.rows = append(l.rows, row{heading: "Not kept alive · p persists one"})
			apart = true
		}
		l.rows = append(l.rows, r)
		if r.key == l.wanted {
			l.selected = r.key
			l.wanted = ""
		}
	}
	if l.index() < 0 {
		l.moveTo(was, 1)
	}
}

func (l *list) want(name string) {
	if name != "" {
		l.wanted = name
		l.sift()
	}
}

func (l *list) index() int {
	return slices.IndexFunc(l.rows, func(r row) bool { return r.key != "" && r.key == l.selected })
}

func (l *list) current() row {
	if i := l.index(); i >= 0 {
		return l.rows[i]
	}
	return row{}
}

func (l *list) move(by int) { l.moveTo(l.index()+by, by) }

func (l *list) moveTo(i, direction int) {
	l.wanted = ""
	if len(l.rows) == 0 {
		return
	}
	i = min(max(i, 0), len(l.rows)-1)
	if l.rows[i].key == "" { // a heading always has a row below it
		if direction < 0 && i > 0 {
			i--
		} else {
			i++
		}
	}
	l.selected = l.rows[i].key
}

// nextNeeding selects the next agent that needs a person or, if none does, that is done.
func (l *list) nextNeeding() {
	for _, wanted := range []func(core.State) bool{core.State.NeedsPerson, func(s core.State) bool { return s == core.Done }} {
		from := l.index()
		for step := 1; step <= len(l.rows); step++ {
			if r := l.rows[(from+step)%len(l.rows)]; wanted(r.agent.State) {
				l.selected = r.key
				return
			}
		}
	}
}

// click selects the row on a line of the pane, which opens with its frame and its column heads.
func (l *list) click(y int) bool {
	i := l.top + y - 2
	hit := y >= 2 && i < len(l.rows) && l.rows[i].key != ""
	if hit {
		l.selected = l.rows[i].key
	}
	return hit
}

func (l *list) startFilter() {
	l.filtering = true
	if l.input == nil {
		l.input = l.newInput("", "")
	}
	l.input.Focus()
}

func (l *list) clearFilter() {
	l.filtering = false
	l.input = nil
	l.sift()
}

func (l *list) typeFilter(msg tea.Msg) (cmd tea.Cmd) {
	switch keyOf(msg) {
	case "esc":
		l.clearFilter()
	case "enter":
		l.filtering = false
		l.input.Blur()
	case "up":
		l.move(-1)
	case "down":
		l.move(1)
	default:
		*l.input, cmd = l.input.Update(msg)
		l.sift()
	}
	return cmd
}

// restful states show no seconds, so that a quiet dashboard can sleep.
func restful(s core.State) bool { return s.AtPrompt() || s == core.Stopped || s == core.Unknown }

func (l *list) counting(now time.Time) bool {
	return slices.ContainsFunc(l.rows, func(r row) bool {
		v := r.agent
		ticking := now.Sub(v.Since.Time) <= time.Minute || !v.RetryAt.IsZero()
		return v.Name != "" && !restful(v.State) && ticking
	})
}

func (l *list) age(state core.State, since core.Time) string {
	switch age := l.now().Sub(since.Time); {
	case since.IsZero():
		return ""
	case age < time.Minute && restful(state):
		return "now"
	default:
		return core.Span(age)
	}
}
