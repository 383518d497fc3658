package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"waterbear/core/api"
)

// BenchmarkWorkplace times what a person does with one agent, in a repository and a conversation of two sizes.
func BenchmarkWorkplace(t *testing.B) {
	for _, size := range []struct{ files, megabytes int }{{100, 1}, {10000, 200}} {
		t.Run(fmt.Sprintf("%d_files_%d_MB", size.files, size.megabytes), func(t *testing.B) {
			b := newBench(t, standin)
			b.repository(size.files)
			id, path := b.generate(b.Proj, size.megabytes<<20, chat)
			b.wb("install", "max", "--session", id)
			b.wb("send", "max", "the last request", "--wait")
			b.routing(path)
			b.overTheSocket()
			b.inTheDashboard()
			b.report("install --worktree; floor is git's", b.time(1, "waterbear", "install", "apart", "--worktree"), b.time(1, "git", "worktree", "add", "-q", b.Path("bare")))
			b.report("move --dir; floor is a restart", b.time(1, "waterbear", "move", "max", "--dir", b.Path("bare"), "--yes"), b.time(3, "waterbear", "restart", "max"))
		})
	}
}

// repository commits some files in the project's folder, and then changes a tenth of them.
func (b bench) repository(files int) {
	name := func(i int) string { return fmt.Sprintf("proj/d%d/f%d.go", i%50, i) }
	for i := range files {
		b.write(name(i), strings.ReplaceAll(prose(4000), `\n`, "\n"))
	}
	b.run("sh", "-c", "git init -q && git add . && git -c user.name=u -c user.email=u@localhost commit -qm first")
	for i := range files / 10 {
		b.append(name(i), "\nchanged\n")
	}
}

func (b bench) routing(transcript string) {
	b.check(b.Configure("routing.footer = true"))
	hook := func(fields string) time.Duration {
		return median(11, func() time.Duration {
			cmd := b.Command("waterbear", "_hook", b.State().State)
			cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"transcript_path":%q,%s}`, transcript, fields))
			return timed(func() { b.check(cmd.Run()) })
		})
	}
	b.report("hook that routes a subagent", hook(`"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"subagent_type":"Explore"}`), b.start())
	b.report("hook that writes the footer", hook(`"hook_event_name":"Stop","last_assistant_message":"Reply to: the last request"`), b.start())
}

func (b bench) overTheSocket() {
	ctx := b.b.Context()
	call := func(request func()) time.Duration { return median(11, func() time.Duration { return timed(request) }) }
	floor := call(func() { must(api.Ping.Call(ctx, b.Socket(), api.None{})) })
	b.report("socket read", call(func() { must(api.Read.Call(ctx, b.Socket(), api.Reading{Name: "max"})) }), floor)
	b.wb("stop", "max")
	message := api.Message{Name: "max", Text: "for later"}
	b.report("socket hold and withdraw", call(func() {
		must(api.Hold.Call(ctx, b.Socket(), message))
		must(api.Withdraw.Call(ctx, b.Socket(), message))
	}), floor)
	b.wb("start", "max")
}

func (b bench) inTheDashboard() {
	g := b.open()
	defer g.close()
	g.until("mode on")
	b.report("dashboard: the reader", g.press("2", "●"), frame)
	b.report("dashboard: changes; floor is git diff", g.press("7", "f0.go"), b.time(3, "git", "diff", "HEAD"))
	g.press("1", "mode on")
	must(g.WriteString("m"))
	time.Sleep(5 * frame)
	g.press("zyxwv", "zyxwv")
	go func() { _, _ = io.Copy(io.Discard, g) }()
	b.report("dashboard: a message to the agent", timed(func() {
		must(g.WriteString("\r"))
		b.until("its prompt", func() bool { return strings.Contains(b.read("standin.log"), "zyxwv") })
	}), frame)
}
