package e2e

import (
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
			installing := func() time.Duration {
				return median(5, func() time.Duration {
					id, _ := b.generate(b.Proj, 100<<10, chat)
					defer b.wb("uninstall", "new", "--stop", "--forget")
					return b.time(1, "waterbear", "install", "new", "--session", id)
				})
			}
			b.install("max", "PLUM")
			empty := installing()
			var paths []string
			for i := range count {
				_, path := b.generate([]string{b.Proj, fmt.Sprint(b.Home, "/p", i%40)}[min(i%4, 1)], (10+i%7*50)<<10, chat)
				paths = append(paths, path)
			}
			b.report("install; floor is with none", installing(), empty)
			b.cold(b.cat(paths), "conversations --json")
			b.commands(7, b.start(), "conversations --json", "conversations")
		})
	}
}

func BenchmarkSearch(t *testing.B) {
	b := newBench(t, standin)
	for i := range 1500 {
		_, path := b.generate(fmt.Sprint(b.Home, "/p", i%40), (20+i%7*220)<<10, chat)
		if i%300 == 0 {
			b.append(path, `{"type":"user","message":{"role":"user","content":"off to Zanzibar"}}`+"\n")
		}
	}
	floor := b.time(5, "rg", "-il", "zanzibar", b.claude().Projects())
	b.cold(floor, "conversations zanzibar")
	b.commands(7, floor, "conversations zanzibar", "conversations entrypoint")
	b.commands(1, floor, "conversations zanzibar --tools")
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
			floor = b.cat(transcripts)
			b.report("journal, first run", b.time(1, "waterbear", "journal"), floor)
			b.commands(5, floor, "journal", "usage")
			b.report("usage; floor is ccusage", b.time(5, "waterbear", "usage"), b.time(5, "ccusage", "claude", "daily", "--offline", "--json"))
			b.commands(5, b.start(), "integration install", "integration status", "skill")
		})
	}
}
