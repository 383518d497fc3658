package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
	"waterbear/e2e/mock"
)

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
	const runs = 15
	b.install("max", "PLUM")
	var took, floor, empty, hooked []time.Duration
	for i := range runs {
		name := fmt.Sprint("max", i) // a new agent each time, since wakes are rationed
		v := b.install(name, "PLUM", "--resume-wake", "are you back")
		time.Sleep(2 * core.Greeting)
		took = append(took, b.reaches(func() { b.kill(v.PID) }))
		b.reborn(v)
		b.wb("uninstall", name, "--stop")
		relaunch := func(args ...string) time.Duration {
			time.Sleep(300 * time.Millisecond)
			took := b.reaches(func() { b.bare("bare", append(args, "--resume", string(v.SessionID), "hello there")...) })
			b.tmux("kill-session", "-t", "=bare")
			b.until("it to end", func() bool { return len(b.claude().SessionsExcept(nil).Value) == 1 })
			return took
		}
		floor = append(floor, relaunch())
		empty = append(empty, relaunch("--settings", "{}"))
		hooked = append(hooked, relaunch("--settings", b.settingsOf(name)))
	}
	b.report("SIGKILL to the wake at the model", middle(took), middle(floor))
	b.report("the floor, with empty --settings", middle(empty), middle(floor))
	b.report("the floor, with hooks and status line", middle(hooked), middle(floor))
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
	b.report("SIGKILL to a phone message at the model", middle(took), middle(floor))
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

// BenchmarkEcho times a key to its echo in the real Claude Code: typed in the dashboard, and attached.
func BenchmarkEcho(t *testing.B) {
	b := newBench(t, realClaude)
	b.install("max", "PLUM")
	echo := func(g glass) time.Duration {
		defer g.close()
		letter := 'α'
		return median(21, func() time.Duration {
			letter++
			time.Sleep(120 * time.Millisecond)
			return g.press(string(letter), string(letter))
		})
	}
	attached := b.open("attach", "max")
	attached.until("[max]")
	floor := echo(attached)
	b.wb("restart", "max")
	g := b.open()
	g.until("mode on")
	must(g.WriteString("t"))
	g.until("ctrl+q")
	b.report("a typed key's echo", echo(g), floor)
}

// BenchmarkBoot times ten real agents from a power cut until the model has heard from them all.
func BenchmarkBoot(t *testing.B) {
	b := newBench(t, realClaude)
	const agents, runs = 10, 5
	var ids []string
	for i := range agents {
		ids = append(ids, string(b.install(fmt.Sprint("a", i), "PLUM", "--resume-wake", "are you back").SessionID))
	}
	allBack := func(start func()) time.Duration {
		b.PowerCut()
		seen := len(b.API.Requests())
		began := time.Now()
		start()
		b.until("every agent's request", func() bool { return len(b.API.Requests()) >= seen+agents })
		return b.API.Requests()[seen+agents-1].Time.Sub(began)
	}
	bare := func(args ...string) time.Duration {
		defer b.until("every answer", func() bool { return b.idle() == agents })
		return allBack(func() {
			for i, id := range ids {
				b.bare(fmt.Sprint("bare", i), append(args, "--resume", id, "are you back")...)
			}
		})
	}
	// They take turns, since the machine's speed drifts and the conversations grow.
	var took, floor, hooked []time.Duration
	for range runs {
		took = append(took, allBack(func() { b.wb("guard", "start") }))
		b.until("every answer", func() bool { return b.idle() == agents })
		floor = append(floor, bare())
		hooked = append(hooked, bare("--settings", b.settingsOf("a0")))
	}
	b.report("ten agents back after a power cut", middle(took), middle(floor))
	b.report("the floor, with hooks and status line", middle(hooked), middle(floor))
}

// idle counts the Claude Codes that are at their prompts.
func (b bench) idle() (count int) {
	for _, s := range b.claude().SessionsExcept(nil).Value {
		if s.State == core.Idle {
			count++
		}
	}
	return count
}

// bare launches Claude Code with nothing of ours.
func (b bench) bare(session string, args ...string) {
	b.tmux(slices.Concat([]string{"new-session", "-d", "-s", session, "-c", b.Proj, "env"}, b.Env.Strings(), []string{"claude", "--permission-mode", "manual"}, args)...)
}

func (b bench) settingsOf(agent string) string {
	records := store.Store{Home: b.State()}
	return records.Files(must(records.Load(agent)).ID, "settings.json")
}
