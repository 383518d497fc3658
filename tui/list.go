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
	"waterbear/tui/look"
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
	checkouts *checkouts
	// grouped sorts by repository, and walled leaves only what belongs on the wall.
	grouped, walled bool
	// marked names the agents that the next action is for.
	marked []string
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
		l.all = append(l.all, row{key: core.OnHost(string(session.Host), fmt.Sprint("pid ", session.PID)), session: session})
	}
	for _, name := range bash {
		l.all = append(l.all, row{key: "bash " + name, bash: name})
	}
	l.marked = slices.DeleteFunc(l.marked, func(name string) bool { _, exists := s.Find(name); return !exists })
	l.sift()
}

// sift applies the filter and the grouping. If the selected row has gone, its neighbour is selected.
func (l *list) sift() {
	was := l.index()
	shown := slices.DeleteFunc(slices.Clone(l.all), func(r row) bool { return !l.shows(r) })
	if l.walled { // a tile stays where it is when its state changes
		slices.SortFunc(shown, func(a, b row) int { return strings.Compare(a.key, b.key) })
	} else if l.grouped {
		slices.SortStableFunc(shown, func(a, b row) int { return strings.Compare(l.group(a), l.group(b)) })
	}
	l.rows = nil
	last := ""
	for _, r := range shown {
		if group := l.group(r); group != last {
			l.rows = append(l.rows, row{heading: l.heading(group)})
			last = group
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

func (l *list) shows(r row) bool {
	v := r.agent
	s := r.session
	// The selected tile stays, so that no key meant for it reaches another.
	if l.walled && !onWall(v) && r.key != l.selected {
		return false
	}
	query := l.filter()
	return query == "" || core.Matches(query, r.key, v.Title, v.Dir, string(v.Branch), string(v.State), strings.Join(v.Marks(), " "), string(s.Title), s.Dir, string(s.State))
}

// strays is the group of what is no agent. It sorts after every path.
const strays = "\x7f"

func (l *list) group(r row) string {
	switch {
	case r.agent.Name == "":
		return strays
	case !l.grouped || l.walled:
		return ""
	}
	return cmp.Or(l.checkouts.of(r.agent.Dir).Repository, r.agent.Dir, "/")
}

func (l *list) heading(group string) string {
	if group == strays {
		return "Not kept alive · p persists one"
	}
	return look.Path(group, l.home)
}

func (l *list) toggleGroups() {
	l.grouped = !l.grouped
	l.sift()
}

func (l *list) toggleWall() {
	l.walled = !l.walled
	if l.walled && !onWall(l.current().agent) {
		l.selected = ""
	}
	l.sift()
}

func (l *list) toggleMark() {
	if i := slices.Index(l.marked, l.selected); i >= 0 {
		l.marked = slices.Delete(l.marked, i, i+1)
	} else {
		l.marked = append(l.marked, l.selected)
	}
	l.move(1)
}

func (l *list) unmark() { l.marked = nil }

// targets names the marked agents or, if none is, the selected one.
func (l *list) targets() []string {
	if len(l.marked) > 0 {
		return slices.Sorted(slices.Values(l.marked))
	}
	return []string{l.selected}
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
