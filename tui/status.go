package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"waterbear/core/api"
)

// status shows the requests in flight, and then the core's own words about the last one.
type status struct {
	*app
	jobs   []string
	result resultMsg
	until  time.Time
	// last is the last result in full.
	last []string
}

// resultMsg is the end of a request.
type resultMsg struct {
	job   string
	lines []string
	// whole is all that the core said, of which lines may be the short form.
	whole  []string
	failed bool
	// name is an agent to select.
	name string
	// refused is set when nothing was done, and retry is then the form that asked.
	refused bool
	retry   overlay
}

func failure(err error) resultMsg {
	if err == nil {
		return resultMsg{}
	}
	return resultMsg{lines: []string{err.Error()}, whole: []string{err.Error()}, failed: true, refused: true}
}

func resultOf(outcomes []api.Outcome, err error) resultMsg {
	r := failure(err)
	// What went wrong comes first, since there may not be room for everything.
	for _, ok := range []bool{false, true} {
		for _, out := range outcomes {
			if out.OK == ok && err == nil {
				r.whole = append(r.whole, out.Lines...)
				r.lines = append(r.lines, briefOf(out)...)
				r.failed = r.failed || !ok
			}
		}
	}
	return r
}

func briefOf(out api.Outcome) []string {
	if out.Brief != nil && out.OK {
		return out.Brief
	}
	return out.Lines
}

// start runs a request off the main loop.
func (s *status) start(job string, work func() resultMsg) tea.Cmd {
	s.jobs = append(s.jobs, job)
	return func() tea.Msg {
		r := work()
		r.job = job
		return r
	}
}

func (s *status) finish(r resultMsg) {
	if i := slices.Index(s.jobs, r.job); i >= 0 {
		s.jobs = slices.Delete(s.jobs, i, i+1)
	}
	s.result = r
	if r.whole != nil {
		s.last = r.whole
	}
	s.until = s.now().Add(time.Duration(4+2*len(r.lines)) * time.Second)
}

func (s *status) refuse(why string) { s.finish(resultMsg{lines: []string{why}, failed: true}) }

func (s *status) say(text string) { s.finish(resultMsg{lines: []string{text}}) }

func (s *status) clear() { s.result = resultMsg{} }

// showing reports whether there is a result that will go by itself. A failure stays until a key is pressed.
func (s *status) showing() bool { return len(s.result.lines) > 0 && !s.result.failed }

func (s *status) expire() {
	if s.showing() && s.now().After(s.until) {
		s.clear()
	}
}

func (s *status) view(width, most int) (lines []string) {
	if len(s.jobs) > 0 {
		lines = append(lines, " "+s.Busy("◐ ")+inked(s.Plain, strings.Join(s.jobs, ", ")+"…", width-4)[0])
	}
	mark := s.Good("✓ ")
	if s.result.failed {
		mark = s.Bad("✗ ")
	}
	for _, text := range s.result.lines {
		for _, line := range inked(s.Plain, text, width-4) {
			lines = append(lines, " "+mark+line)
			mark = "  "
		}
	}
	most = max(most, 2)
	if !s.result.failed {
		most = min(most, 3)
	}
	if len(lines) > most {
		return append(lines[:most-1], "   "+s.Muted("… M shows it all"))
	}
	return lines
}
