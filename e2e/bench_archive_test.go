package e2e

import (
	"filippo.io/age"

	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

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
				id, path := b.generate(b.Proj, size<<20, []shape{twin, chat}[i%2])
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

func BenchmarkShapes(t *testing.B) {
	for _, s := range []shape{chat, longTurn, hugeRows, unprompted, delegating} {
		t.Run(string(s), func(t *testing.B) {
			b := newBench(t, standin)
			b.check(b.Configure("backup.enabled = false"))
			var paths []string
			for i := range 10 {
				id, path := b.generate(b.Proj, 60<<20, s)
				paths = append(paths, path)
				b.wb("install", fmt.Sprint("a", i), "--session", id, "--defer")
			}
			b.wb("guard", "stop")
			floor := b.cat(paths)
			b.cold(floor, "--twins")
			b.commands(11, b.start(), "--twins", "list", "show a1", "read a1")
			b.cold(floor, "usage")
			b.commands(5, floor, "usage")
		})
	}
}

func BenchmarkConversations(t *testing.B) {
	for _, count := range []int{2000, 20000} {
		t.Run(fmt.Sprint(count), func(t *testing.B) {
			b := newBench(t, standin)
			b.install("max", "PLUM")
			empty := b.installs(7)
			var paths []string
			for i := range count {
				_, path := b.generate([]string{b.Proj, fmt.Sprint(b.Home, "/p", i%40)}[min(i%4, 1)], (10+i%7*50)<<10, chat)
				paths = append(paths, path)
			}
			b.report("install, first run", b.installs(1), empty)
			b.report("install; floor is with none", b.installs(7), empty)
			b.cold(b.cat(paths), "conversations --json")
			b.commands(7, b.start(), "conversations --json", "conversations")
		})
	}
}

func BenchmarkSearch(t *testing.B) {
	for _, files := range []int{150, 1500} {
		t.Run(fmt.Sprint(files, "_files"), func(t *testing.B) {
			b := newBench(t, standin)
			for i := range files {
				_, path := b.generate(fmt.Sprint(b.Home, "/p", i%40), (20+i%7*220)<<10, chat)
				if i%(files/5) == 0 {
					b.append(path, `{"type":"user","message":{"role":"user","content":"off to Zanzibar"}}`+"\n")
				}
			}
			floor := b.time(11, "rg", "-il", "zanzibar", b.claude().Projects())
			b.cold(floor, "conversations zanzibar")
			b.commands(21, floor, "conversations zanzibar")
			b.commands(5, floor, "conversations entrypoint", "conversations zanzibar --tools")
			b.wb("install", "max")
			g := b.open()
			defer g.close()
			g.until("help")
			b.report("dashboard: a query to its hits", g.press("Fzanzibar", "5 hits"), floor)
			b.report("dashboard: a hit to its passage", g.press("\r", "Zanzibar"), floor)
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
				_, path := b.generate(fmt.Sprint(b.Home, "/p", i%20), 1<<20, chat)
				transcripts = append(transcripts, path)
			}
			floor := b.cat(authored)
			b.report("backup, first run", b.time(1, "waterbear", "backup"), floor)
			b.commands(5, floor, "backup", "backup log", "backup diff", "audit")
			b.check(os.RemoveAll(b.Path(".claude/skills")))
			b.commands(1, floor, "restore --yes")
			b.mirror(floor)
			floor = b.cat(transcripts)
			b.report("journal, first run", b.time(1, "waterbear", "journal"), floor)
			b.cold(floor, "usage")
			b.commands(5, floor, "journal", "usage", "usage --subagents")
			b.report("usage; floor is ccusage", b.time(5, "waterbear", "usage"), b.time(5, "ccusage", "claude", "daily", "--offline", "--json"))
			b.commands(5, b.start(), "integration install", "integration status", "skill")
		})
	}
}

// mirror times the encrypted mirror, with a bare repository on this machine as its remote.
func (b bench) mirror(floor time.Duration) {
	b.run("git", "init", "-q", "--bare", b.Path("mirror.git"))
	b.check(b.Configure(fmt.Sprintf("journal.folder = \"~/notes\"\nbackup.remote = %q", b.Path("mirror.git"))))
	b.write("key", must(age.GenerateX25519Identity()).String()+"\n")
	b.report("backup encrypt, first push", b.time(1, "waterbear", "backup", "encrypt", "--key", b.Path("key")), floor)
	b.report("backup and push of one change", median(3, func() time.Duration {
		b.write(".claude/CLAUDE.md", prose(2000))
		return b.quietly("waterbear", "backup")
	}), floor)
}

func (b bench) installs(runs int) time.Duration {
	return median(runs, func() time.Duration {
		id, _ := b.generate(b.Proj, 100<<10, chat)
		defer b.wb("uninstall", "new", "--stop", "--forget")
		return b.time(1, "waterbear", "install", "new", "--session", id)
	})
}
