package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/transcript"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.Local)

func before(d time.Duration) core.Time { return core.At(noon.Add(-d)) }

// recorder notes the orders that it is given. Anything that it does not define is never called.
type recorder struct {
	Core
	orders []string
}

func (r *recorder) Order(_ context.Context, m api.Method[api.Names, []api.Outcome], n api.Names) ([]api.Outcome, error) {
	r.orders = append(r.orders, fmt.Sprint(m.Name, n.Names))
	return nil, nil
}

func (*recorder) Screen(context.Context, string, func(core.Frame)) error { return nil }

func fleet() core.Snapshot {
	agent := func(name string, state core.State, detail core.Text) core.AgentView {
		return core.AgentView{Name: name, Title: name, Dir: "/home/u/code/" + name, State: state, Detail: detail, Since: before(7 * time.Minute), PID: 7, Remote: core.Connected}
	}
	s := core.Snapshot{
		Guard: core.GuardView{Running: true, PID: 1, Service: core.ServiceSystemd, Reboot: true},
		Agents: []core.AgentView{
			agent("max", core.Idle, ""), agent("docs", core.Working, "日本語の手引きを翻訳しています 🐻 and then a good deal more that cannot fit"),
			agent("deploy", core.Blocked, "Bash: git push"), agent("review", core.Done, "Two things to fix."), agent("worker", core.CrashLoop, "exit status 1"),
		},
		Sessions: []core.SessionView{{PID: 42, Title: "請求書 🧾", Dir: "/home/u/請求書", Origin: core.SurfaceCLI, State: core.Idle, Since: before(time.Hour)}},
	}
	s.Agents[0].Twin = core.TwinLive
	s.Agents[0].Behind = true
	s.Agents[0].Remote = core.Disconnected
	s.Agents[1].Branch = "main"
	s.Agents[1].Context = 170000
	s.Agents[1].Window = 200000
	s.Agents[4].PID = 0
	s.Agents[4].Crashes = 4
	s.Agents[4].RetryAt = before(-8 * time.Second)
	return s
}

func show(t testing.TB, width, height int, s core.Snapshot, keys ...string) *model {
	m := newModel(t.Context(), &recorder{}, func() time.Time { return noon })
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	m.Update(api.Greeting{Home: "/home/u", Lacking: []core.Finding{{Level: core.Problem, Check: "tmux", Text: "tmux is not installed", Fix: "brew install tmux"}}})
	m.Update(s)
	for _, key := range keys {
		m.Update(tea.KeyPressMsg{Text: key})
	}
	v := m.list.current().agent
	m.Update(frameMsg{to: m.detail.screen, feed: m.detail.screen.feed, frame: core.Frame{Text: "\x1b[32m● 緑\x1b[m\n\n\n❯ " + strings.Repeat("wide ", 23)}})
	m.Update(pageMsg{to: m.detail.reader, page: transcript.Page{Messages: []transcript.Message{
		{From: transcript.User, Text: "直して\x1b[2J"}, {From: transcript.ToolCall, Text: "Edit: a.go"},
		{From: transcript.ToolCall, Text: "Bash: git push", Fault: transcript.Denied}, {From: transcript.Assistant, Text: "**Done.**\tYes."},
	}}})
	m.Update(checkoutMsg{to: cmp.Or(m.checkouts.folders["/home/u/code/docs"], &checkout{}), now: core.Checkout{Repository: "/home/u/code/max", Branch: "next", Files: 1, Added: 12, Removed: 3}})
	m.Update(diffMsg{to: m.detail.changes, counts: m.detail.changes.counts, files: []core.FileChange{{Path: "a.go", Added: 1, Removed: 1, Patch: "@@ -1 +1 @@\n-old\n+\tnew\x1b[2J"}}})
	m.Update(detailsMsg{about: subject{name: v.Name}, details: api.Details{
		AgentView: v, Settings: api.Settings{Program: "/bin/claude", Wake: "read NOTES.md", Resume: true, Chain: true},
		Card: core.TwinCard{SessionID: "3f2a9c1e", Origin: core.SurfaceDesktop, Twin: core.TwinLive, Born: before(time.Hour), FirstMessage: "hello"},
		History: []core.Event{
			{Time: before(time.Minute), Type: core.EventStarted, Text: "pid 7"},
			{Time: before(time.Second), Type: core.EventDied, Text: "exit status 1", Screen: "no database here"},
		},
	}})
	return m
}

func TestGoldenScreens(t *testing.T) {
	down := fleet()
	down.Guard.Running = false
	down.Guard.PID = 0
	for name, m := range map[string]*model{
		"first run": show(t, 80, 20, core.Snapshot{}), "usual": show(t, 120, 24, fleet()), "phone": show(t, 60, 15, fleet()), "phone tab": show(t, 60, 15, fleet(), "2"),
		"wide": show(t, 250, 14, fleet(), "G", "k", "3"), "crash loop": show(t, 100, 24, fleet(), "j"), "guard down": show(t, 100, 20, down, "5"),
		"restart": show(t, 80, 20, fleet(), "r"), "new": show(t, 80, 20, fleet(), "n"), "wall": show(t, 120, 24, fleet(), "w"), "typing": show(t, 60, 20, fleet(), "t"),
		"grouped": show(t, 120, 24, fleet(), "o", "v", "7"), "composer": show(t, 60, 20, fleet(), "m", "h", "i"), "filter": show(t, 80, 20, fleet(), "/", "d", "o"),
	} {
		t.Run(name, func(t *testing.T) { golden.RequireEqual(t, ansi.Strip(m.View().Content)+"\n") })
	}
}

// everyScreen has the keys that lead to each.
var everyScreen = [][]string{{}, {"2"}, {"3"}, {"j", "4"}, {"5"}, {"6"}, {"z"}, {"G"}, {"G", "p"}, {"?"}, {"n"}, {"x"}, {"m"}, {"p"}, {"/", "無"}, {"7"}, {"t"}, {"w"}, {"w", "t"}, {"f", "d"}, {"o", "v"}, {"F", "x"}}

func TestEveryScreenFitsEverySize(t *testing.T) {
	for _, size := range [][2]int{{60, 15}, {61, 22}, {80, 24}, {97, 40}, {199, 50}, {200, 15}, {250, 70}, {20, 5}} {
		for _, keys := range everyScreen {
			lines := show(t, size[0], size[1], fleet(), keys...).lines()
			for _, line := range lines {
				wrong := ansi.StringWidth(line) > size[0] || len(lines) != size[1] || strings.Contains(line, "\x1b[2J") || strings.Contains(line, "\t")
				if size[0] >= 60 && wrong {
					t.Fatalf("%v after %v, %d lines: %q", size, keys, len(lines), line)
				}
			}
		}
	}
}

func TestAKeyHitsTheAgentThatWasSelectedAfterRowsReorder(t *testing.T) {
	s := fleet()
	m := show(t, 100, 30, s, "j", "j", "j", "r")
	s.Agents[1].State = core.Blocked
	m.Update(s)
	_, restart := m.overlay.update(tea.KeyPressMsg{Text: "y"})
	restart()
	m.press("c")()
	if got := fmt.Sprint(m.core.(*recorder).orders); got != "[restart[docs] converge[docs]]" {
		t.Errorf("got %s", got)
	}
}

func TestEnterNeverConfirms(t *testing.T) {
	for _, key := range []string{"r", "s", "x"} {
		if next, cmd := show(t, 100, 30, fleet(), key).overlay.update(tea.KeyPressMsg{Code: tea.KeyEnter}); next == nil || cmd != nil {
			t.Errorf("%s went ahead", key)
		}
	}
}

func TestEachStateHasItsOwnShape(t *testing.T) {
	m := show(t, 80, 24, fleet())
	shapes := map[string]bool{}
	for _, s := range core.States {
		shape, _ := m.State(s)
		shapes[shape] = true
	}
	if len(shapes) != len(core.States) {
		t.Errorf("got %v", shapes)
	}
}

func TestNoSizeIsTooSmallToDraw(t *testing.T) {
	for _, keys := range everyScreen {
		m := show(t, 120, 30, fleet(), keys...)
		for _, width := range []int{0, 1, 2, 3, 5, 9, 17, 40, 120, 250} {
			for height := range 12 {
				m.Update(tea.WindowSizeMsg{Width: width, Height: height})
				m.Update(tea.KeyPressMsg{Code: tea.KeyDown})
				if rows := strings.Count(m.View().Content, "\n") + 1; height > 0 && width > 0 && rows > height {
					t.Fatalf("%d rows in %d×%d after %v", rows, width, height, keys)
				}
			}
		}
	}
}
