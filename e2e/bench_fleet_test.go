package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
)

// glass is a dashboard on a pseudo-terminal, whose output is read as it is written.
type glass struct {
	*os.File
	pid   int
	close func()
}

func (b bench) open(args ...string) glass {
	cmd := b.Command(append([]string{"waterbear"}, args...)...)
	f := must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 160, Rows: 50}))
	return glass{f, cmd.Process.Pid, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = f.Close()
	}}
}

func (g glass) until(text string) {
	defer time.AfterFunc(patience, g.close).Stop() // which fails the read
	var seen []byte
	for chunk := make([]byte, 1<<16); !bytes.Contains(seen, []byte(text)); {
		seen = append(seen, chunk[:must(g.Read(chunk))]...)
	}
}

// press times some keys until the screen shows a text.
func (g glass) press(keys, text string) time.Duration {
	return timed(func() {
		must(g.WriteString(keys))
		g.until(text)
	})
}

func BenchmarkFleet(t *testing.B) {
	for _, count := range []int{50, 500} {
		t.Run(fmt.Sprint(count, "_agents"), func(t *testing.B) {
			b := newBench(t, standin)
			for i := range 100 {
				b.write(fmt.Sprintf(".claude/skills/s%d/SKILL.md", i), prose(2000))
			}
			for i := range count {
				id, _ := b.generate(b.Proj, 200<<10, chat)
				b.wb("install", fmt.Sprint("a", i), "--session", id)
			}
			start := b.start()
			b.line("start-up", fmt.Sprintf("%9.1f ms   floor %7.1f ms, which is /bin/true", ms(start), ms(b.time(21, "true"))))
			b.report("one hook", b.time(21, "WATERBEAR_LAUNCH=none", "waterbear", "_hook", b.State().State), start)
			b.report("one status line", b.time(21, "WATERBEAR_LAUNCH=none", "TMUX="+b.view("a1").Socket+",0,0", "TMUX_PANE="+string(b.view("a1").Pane),
				"waterbear", "_status", b.State().State, b.Bin("tmux")), start)
			b.commands(11, start, "list --json", "list", "list --summary", "show a1", "logs a1", "read a1", "read a1 --screen", "wait a1", "guard status",
				"--twins", "doctor", "install a1", "converge a1", "start a1", "ring a1 hello")
			b.commands(1, start, "converge", "rename a2 b2", "uninstall b2", "install b2")
			b.report("stop", median(5, func() time.Duration {
				b.wb("start", "a5")
				b.settled()
				return b.quietly("waterbear", "stop", "a5")
			}), start)
			b.wb("start", "a5")
			b.report("guard start", median(3, func() time.Duration {
				time.Sleep(3 * time.Second)
				return b.quietly("waterbear", "guard", "start")
			}), start)
			b.report("socket list", median(21, func() time.Duration { return timed(func() { b.snapshot() }) }),
				median(21, func() time.Duration {
					return timed(func() { must(api.Seen.Call(t.Context(), b.Socket(), api.Name{Name: "a1"})) })
				}))
			b.tmux("new-session", "-d", "-s", "floor", "sleep", "600")
			respawn := b.time(7, "tmux", "respawn-pane", "-k", "-t", "=floor:", "sleep", "600")
			b.report("restart; floor is a respawn in tmux", b.time(7, "waterbear", "restart", "a4"), respawn)
			b.report("SIGKILL to ready; the same floor", timed(func() { b.crash("a3") }), respawn)
			b.dashboard(start)
			b.boot(count)
		})
	}
}

// boot times the return of every agent after a power cut. Its floor only opens as many tmux sessions.
func (b bench) boot(count int) {
	b.PowerCut()
	floor := timed(func() {
		for range count {
			b.tmux("new-session", "-d", "sleep", "600")
		}
	})
	b.PowerCut()
	b.report("all back after a power cut", timed(func() {
		b.wb("guard", "start")
		back := map[string]bool{}
		b.check(api.Events.Stream(b.b.Context(), b.Socket(), api.Names{}, func(e core.Event) bool {
			if e.State.AtPrompt() {
				back[string(e.Agent)] = true
			}
			return len(back) < count
		}))
	}), floor)
}

func (b bench) dashboard(start time.Duration) {
	b.report("dashboard, first frame", median(9, func() time.Duration {
		began := time.Now()
		g := b.open()
		defer g.close()
		g.until("help")
		return time.Since(began)
	}), start)

	g := b.open()
	defer g.close()
	g.until("mode on") // the live screen
	b.report("registry write to the screen", b.change(g, "a7"), frame)
	b.report("a key to the screen", median(15, func() time.Duration {
		time.Sleep(3 * frame)
		took := g.press("?", "Keys")
		must(g.WriteString("q")) // no one word is sure to be drawn again, since only changed cells are
		return took
	}), frame)
	go func() { _, _ = io.Copy(io.Discard, g) }()
	if runtime.GOOS == "linux" {
		b.rest(g.pid)
	}
}

const frame = time.Second / 60

// change times how long a change of an agent's state takes to reach a dashboard.
func (b bench) change(g glass, name string) time.Duration {
	entry := b.claude().Path("sessions", fmt.Sprint(b.view(name).PID, ".json"))
	idle := b.read(entry)
	defer func() { b.check(os.WriteFile(entry, []byte(idle), 0o600)) }()
	n := 0
	return median(15, func() time.Duration {
		n++
		word := []string{"zyxwv", "KJHGF"}[n%2]
		defer b.state(name, core.Blocked)
		time.Sleep(3 * frame)
		return timed(func() {
			b.check(os.WriteFile(entry, []byte(strings.Replace(idle, `"status":"idle"`, `"status":"waiting","waitingFor":"`+word+`"`, 1)), 0o600))
			g.until(word)
		})
	})
}

// rest measures a whole round of the guard's ticks in which nothing happens.
func (b bench) rest(dashboard int) {
	guard := int(b.guard().PID)
	parent, _ := proc.Holder(b.State().Path("parent.lock"))
	number := func(path, label string) (n int64) {
		_, _ = fmt.Sscan(regexp.MustCompile(label + `\s*(\d+)`).FindStringSubmatch(b.read(path) + label + "0")[1], &n)
		return n
	}
	cpu := func() (total time.Duration) {
		for _, pid := range append(proc.Children(guard), guard, dashboard, parent.PID) {
			for _, stat := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
				total += time.Duration(number(stat, ""))
			}
		}
		return total
	}
	time.Sleep(15 * time.Second)
	used := cpu()
	forks := number("/proc/stat", "processes")
	const round = 90 * time.Second
	time.Sleep(round)
	b.line("at rest: CPU", fmt.Sprintf("%9.3f %% of a core; %d new processes or threads on the machine", (cpu()-used).Seconds()/round.Seconds()*100, number("/proc/stat", "processes")-forks))
	for name, pid := range map[string]int{"guard": guard, "dashboard": dashboard, "guard's parent": parent.PID} {
		status := fmt.Sprintf("/proc/%d/status", pid)
		b.line("at rest: memory of the "+name, fmt.Sprintf("%9.1f MB resident, of which %.1f MB is not the program's file", float64(number(status, "VmRSS:"))/1024, float64(number(status, "RssAnon:"))/1024))
	}
}
