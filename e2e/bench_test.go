package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
	"waterbear/e2e/mock"
)

// released is built as `make build` builds it.
var released = program("waterbear", "./cmd/waterbear", "-trimpath", "-tags=netgo,osusergo", "-ldflags=-s -w")

// bench reports medians in milliseconds, each beside its floor from the same run.
type bench struct {
	*machine
	b *testing.B
}

func newBench(b *testing.B, agent func() (string, error)) bench {
	return bench{newMachine(b, released, agent), b}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(runs int, measure func() time.Duration) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = measure()
	}
	slices.Sort(times)
	return times[runs/2]
}

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// line prints one row of the results. A benchmark's own metrics would all share one line.
func (b bench) line(what, result string) {
	fmt.Printf("%-34s %-36s %s\n", strings.TrimPrefix(b.b.Name(), "Benchmark"), what, result)
	b.b.ReportMetric(0, "ns/op")
}

func (b bench) report(what string, took, floor time.Duration) {
	b.line(what, fmt.Sprintf("%9.1f ms   floor %7.1f ms   × %.2f", ms(took), ms(floor), ms(took)/ms(floor)))
}

// quietly times a program, with its output thrown away.
func (b bench) quietly(words ...string) time.Duration {
	cmd := b.Command(words...)
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"PostToolUse","session_id":"s"}`)
	took := timed(func() { _ = cmd.Run() })
	if status := cmd.ProcessState.ExitCode(); status != 0 {
		b.b.Fatalf("%q: status %d: %s", words[:min(len(words), 5)], status, b.Run(words...))
	}
	return took
}

// peak watches a program's memory. The kernel's own figure for a child includes its parent's.
func (b bench) peak(words ...string) (most int64) {
	cmd := b.Command(words...)
	b.check(cmd.Start())
	for info, err := proc.Stat(cmd.Process.Pid); err == nil; info, err = proc.Stat(cmd.Process.Pid) {
		most = max(most, info.RSS)
		time.Sleep(time.Millisecond)
	}
	b.check(cmd.Wait())
	return most
}

func (b bench) time(runs int, words ...string) time.Duration {
	return median(runs, func() time.Duration { return b.quietly(words...) })
}

// start is the floor of any command: the same program, doing nothing.
func (b bench) start() time.Duration { return b.time(21, "waterbear", "--version") }

func (b bench) commands(runs int, floor time.Duration, lines ...string) {
	for _, line := range lines {
		b.report(line, b.time(runs, append([]string{"waterbear"}, strings.Fields(line)...)...), floor)
	}
}

// reaches times an act until the model next gets a prompt.
func (b bench) reaches(act func()) time.Duration {
	seen := len(b.API.Requests())
	began := time.Now()
	act()
	b.until("a request", func() bool { return len(b.API.Requests()) > seen })
	return b.API.Requests()[seen].Time.Sub(began)
}

func BenchmarkRevival(t *testing.B) {
	b := newBench(t, realClaude)
	const runs = 11
	id := string(b.install("bare", "PLUM").SessionID)
	b.install("max", "PLUM", "--resume-wake", "are you back")
	b.wb("stop", "bare")
	var took, floor []time.Duration
	for i := range runs {
		name := fmt.Sprint("max", i) // a new agent each time, since wakes are rationed
		v := b.install(name, "PLUM", "--resume-wake", "are you back")
		took = append(took, b.reaches(func() { b.kill(v.PID) }))
		b.reborn(v)
		b.wb("uninstall", name, "--stop")
		floor = append(floor, b.reaches(func() {
			b.tmux(slices.Concat([]string{"new-session", "-d", "-s", "bare", "-c", b.Proj, "env"}, b.Env.Strings(), []string{"claude", "--permission-mode", "manual", "--resume", id, "hello there"})...)
		}))
		b.tmux("kill-session", "-t", "=bare")
		b.until("it to end", func() bool { return len(b.claude().Sessions()) == 1 })
	}
	slices.Sort(took)
	slices.Sort(floor)
	b.report("SIGKILL to the wake at the model", took[runs/2], floor[runs/2])
}

func BenchmarkTalk(t *testing.B) {
	b := newBench(t, realClaude)
	b.install("max", "PLUM", "--doorbell", "~/bell")
	n := 0
	measure := func(act func(text string)) time.Duration {
		return median(7, func() time.Duration {
			n++
			took := b.reaches(func() { act(fmt.Sprint("message ", n)) })
			b.await("max", "to answer", func(v core.AgentView) bool { return v.Answers > n && v.State.AtPrompt() && v.Waiting == 0 })
			return took
		})
	}
	floor := measure(func(text string) {
		b.tmux("set-buffer", text, ";", "paste-buffer", "-p", "-t", "max")
		b.tmux("send-keys", "-t", "max", "Enter")
	})
	b.report("doorbell to the model", measure(func(text string) { b.append("bell", text+"\n") }), floor)
	b.report("ring to the model", measure(func(text string) { b.wb("ring", "max", text) }), floor)
	b.report("send to the model", measure(func(text string) { b.wb("send", "max", text) }), floor)
	b.report("socket send to the model", measure(func(text string) { must(api.Send.Call(t.Context(), b.Socket(), api.Message{Name: "max", Text: text})) }), floor)
}

func (b bench) cat(paths []string) time.Duration {
	b.write("files", strings.Join(paths, "\n"))
	return b.time(3, "xargs", "-a", b.Path("files"), "cat")
}

func (b bench) cold(floor time.Duration, line string) {
	words := append([]string{"waterbear"}, strings.Fields(line)...)
	forget := func() { b.check(os.RemoveAll(b.State().Path("cache"))) }
	b.report(line+", first run", median(3, func() time.Duration { forget(); return b.quietly(words...) }), floor)
	forget()
	b.line(line+", first run", fmt.Sprintf("%9d MB at most", b.peak(words...)>>20))
}

func BenchmarkTwins(t *testing.B) {
	for _, sizes := range [][]int{slices.Repeat([]int{50}, 10), append(slices.Repeat([]int{50}, 80), 1000)} {
		t.Run(fmt.Sprint(len(sizes), "_transcripts"), func(t *testing.B) {
			b := newBench(t, standin)
			b.check(b.Configure("backup.enabled = false"))
			var paths []string
			for i, size := range sizes {
				id, path := b.generate(b.Proj, size<<20, i%2 == 0)
				paths = append(paths, path)
				b.wb("install", fmt.Sprint("a", i), "--session", id, "--defer")
			}
			b.wb("guard", "stop")
			b.cold(b.cat(paths), "--twins")
			last := fmt.Sprint("a", len(sizes)-1)
			b.commands(11, b.start(), "--twins", "show "+last, "read "+last)
		})
	}
}

func BenchmarkConversations(t *testing.B) {
	for _, count := range []int{2000, 20000} {
		t.Run(fmt.Sprint(count), func(t *testing.B) {
			b := newBench(t, standin)
			installing := func() time.Duration {
				return median(5, func() time.Duration {
					id, _ := b.generate(b.Proj, 100<<10, false)
					defer b.wb("uninstall", "new", "--stop", "--forget")
					return b.time(1, "waterbear", "install", "new", "--session", id)
				})
			}
			b.install("max", "PLUM")
			empty := installing()
			var paths []string
			for i := range count {
				_, path := b.generate([]string{b.Proj, fmt.Sprint(b.Home, "/p", i%40)}[min(i%4, 1)], (10+i%7*50)<<10, false)
				paths = append(paths, path)
			}
			b.report("install; floor is with none", installing(), empty)
			b.cold(b.cat(paths), "conversations --json")
			b.commands(7, b.start(), "conversations --json", "conversations")
		})
	}
}

func BenchmarkFolder(t *testing.B) {
	for _, size := range []struct{ files, transcripts int }{{30, 10}, {3000, 500}} {
		t.Run(fmt.Sprintf("%d_files_%d_MB", size.files, size.transcripts), func(t *testing.B) {
			b := newBench(t, standin)
			b.tool("agents", "ccusage")
			b.write("notes/index.md", "")
			b.check(b.Configure(`journal.folder = "~/notes"`))
			var authored, transcripts []string
			for i := range size.files {
				authored = append(authored, b.Path(fmt.Sprintf(".claude/skills/s%d/%s.md", i/3, []string{"SKILL", "a", "b"}[i%3])))
				b.write(authored[i], fmt.Sprintf("---\nname: s%d\ndescription: %s\n---\n%s", i/3, "A skill", strings.ReplaceAll(prose(6000), `\n`, "\n")))
			}
			for i := range size.transcripts {
				_, path := b.generate(fmt.Sprint(b.Home, "/p", i%20), 1<<20, false)
				transcripts = append(transcripts, path)
			}
			floor := b.cat(authored)
			b.report("backup, first run", b.time(1, "waterbear", "backup"), floor)
			b.commands(5, floor, "backup", "backup log", "backup diff", "audit")
			b.check(os.RemoveAll(b.Path(".claude/skills")))
			b.commands(1, floor, "restore --yes")
			floor = b.cat(transcripts)
			b.report("journal, first run", b.time(1, "waterbear", "journal"), floor)
			b.commands(5, floor, "journal", "usage")
			b.report("usage; floor is ccusage", b.time(5, "waterbear", "usage"), b.time(5, "ccusage", "claude", "daily", "--offline", "--json"))
			b.commands(5, b.start(), "integration install", "integration status", "skill")
		})
	}
}

func BenchmarkPhone(t *testing.B) {
	b := newBench(t, realClaude)
	b.check(b.Subscribe())
	const runs = 7
	// The message is sent once the old body is gone, and waits on the server for the next.
	reaches := func(title string, pid core.Number, relaunch func()) time.Duration {
		old := must(proc.Stat(int(pid))).Process
		return b.reaches(func() {
			b.kill(pid)
			_ = proc.Wait(t.Context(), old)
			b.Cloud.Edit(title, func(s *mock.Session) { s.Epoch++ }) // which closes the dead body's stream
			b.Cloud.Say(title, "are you back")
			relaunch()
		})
	}
	id := string(b.install("bare", "PLUM").SessionID)
	bare := b.remote("bare", core.Connected).PID
	b.wb("install", "other", "--kind", "command", "--", "sleep", "1000")
	b.wb("uninstall", "bare")
	b.install("max", "PLUM")
	var took, floor []time.Duration
	for i := range runs {
		b.wb("start", "max") // which forgives the last kill
		v := b.remote("max", core.Connected)
		took = append(took, reaches("max", v.PID, func() {}))
		b.reborn(v)
		floor = append(floor, reaches("bare", bare, func() {
			session := []string{"new-session", "-dP", "-F", "#{pane_pid}", "-s", fmt.Sprint("bare", i), "-c", b.Proj, "env"}
			bare = decode[core.Number](b.tmux(slices.Concat(session, b.Env.Strings(), []string{"claude", "--remote-control=bare", "--resume", id})...))
		}))
		b.until("its turn to end", func() bool { return strings.Count(b.read(b.transcript(id)), `"text":"Reply to: are you back"`) > i })
	}
	slices.Sort(took)
	slices.Sort(floor)
	b.report("SIGKILL to a phone message at the model", took[runs/2], floor[runs/2])
}

func BenchmarkSearch(t *testing.B) {
	b := newBench(t, standin)
	for i := range 1500 {
		_, path := b.generate(fmt.Sprint(b.Home, "/p", i%40), (20+i%7*220)<<10, false)
		if i%300 == 0 {
			b.append(path, `{"type":"user","message":{"role":"user","content":"off to Zanzibar"}}`+"\n")
		}
	}
	floor := b.time(5, "rg", "-il", "zanzibar", b.claude().Projects())
	b.cold(floor, "conversations zanzibar")
	b.commands(7, floor, "conversations zanzibar", "conversations entrypoint")
	b.commands(1, floor, "conversations zanzibar --tools")
}

func BenchmarkLongTurns(t *testing.B) {
	b := newBench(t, standin)
	b.check(b.Configure("backup.enabled = false"))
	var paths []string
	for i := range 10 {
		id, path := b.generate(b.Proj, 60<<20, false)
		rows := strings.SplitAfter(b.read(path), "\n")
		b.write(path, rows[0]+strings.Join(slices.DeleteFunc(rows[1:], func(row string) bool { return strings.Contains(row, `"promptSource"`) }), ""))
		paths = append(paths, path)
		b.wb("install", fmt.Sprint("a", i), "--session", id, "--defer")
	}
	b.wb("guard", "stop")
	b.cold(b.cat(paths), "--twins")
	b.commands(11, b.start(), "--twins", "list")
}
