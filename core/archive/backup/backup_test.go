package backup

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

type folder struct {
	*testing.T
	Repo
}

func newFolder(t *testing.T) folder {
	user := t.TempDir()
	env := core.ParseEnv([]string{"HOME=" + user, "PATH=" + os.Getenv("PATH")})
	return folder{t, Repo{Home: home.Home{User: user, State: user + "/state"}, Claude: claude.DirOf(env), Env: env}}
}

func (f folder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) put(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		f.check(home.WriteQuickly(f.Claude.Path(pairs[i]), []byte(pairs[i+1])))
	}
}

func (f folder) holds(pairs ...string) {
	f.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got, _ := os.ReadFile(f.Claude.Path(pairs[i])); string(got) != pairs[i+1] {
			f.Errorf("%s: got %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func (f folder) snap() Result {
	f.Helper()
	r, err := f.Take(f.Context(), f.Scan())
	f.check(err)
	return r
}

func (f folder) restore(req Request) Plan {
	f.Helper()
	p, err := f.Plan(f.Context(), req)
	f.check(err)
	f.check(f.Restore(f.Context(), p))
	return p
}

func (f folder) run(args ...string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@localhost"}, args...)...)
	cmd.Env = f.Env.Strings()
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("git %v: %s", args, out)
	}
	return string(out)
}

func TestEverythingAuthoredComesBackAndNothingElse(t *testing.T) {
	f := newFolder(t)
	authored := []string{
		"CLAUDE.md", "\ufeffa\r\nb", "skills/clone/SKILL.md", "x\r\n", "skills/clone/.gitattributes", "* text=auto", "skills/clone/.gitignore", "*.md",
		"commands/%a \"b\"\n日本.md", "odd", "mine/linked/SKILL.md", "inside", "projects/p/memory/MEMORY.md", "m", "hooks/run.sh", "#!/bin/sh",
		"docs/style.md", "tabs", "templates/Dockerfile", "FROM", "plans/one.md", "plan", "plugins/installed_plugins.json", "{}", "tasks/lessons.md", "mine",
	}
	f.put(append(authored, ".credentials.json", "secret", "projects/p/id.jsonl", "talk", "history.jsonl", "talk", "plugins/cache/a/b", "big", "skills/clone/.credentials.json", "secret")...)
	f.check(os.Chmod(f.Claude.Path("hooks/run.sh"), 0o755))
	f.check(os.Symlink("../mine/linked", f.Claude.Path("skills/linked")))
	f.check(os.Symlink("../projects", f.Claude.Path("skills/sly")))
	clone := f.Claude.Path("skills/clone")
	f.run("init", "-q", clone)
	f.run("-C", clone, "commit", "-q", "--allow-empty", "-m", "its own history")
	f.run("-C", clone, "pack-refs", "--all")
	if skipped := fmt.Sprint(f.snap().Skipped); strings.Count(skipped, "{") != 5 || !strings.Contains(skipped, "plugins/cache a cache") {
		t.Errorf("it names as skipped %s", skipped)
	}
	f.run("--git-dir", f.Dir(), "fsck", "--strict")

	f.check(os.RemoveAll(string(f.Claude)))
	if f.snap().Lost == "" {
		t.Error("there was no alarm")
	}
	f.restore(Request{})
	f.holds(append(authored, "skills/linked/SKILL.md", "inside", ".credentials.json", "", "projects/p/id.jsonl", "", "history.jsonl", "", "plugins/cache/a/b", "", "skills/clone/.credentials.json", "")...)
	if info, _ := os.Stat(f.Claude.Path("hooks/run.sh")); info.Mode()&0o100 == 0 || f.Alarm() != "" || !strings.Contains(f.run("-C", clone, "log"), "its own history") {
		t.Errorf("mode %v, alarm %q", info.Mode(), f.Alarm())
	}
}

func TestRestoreGoesPastASnapshotTakenDuringTheDeletionAndKeepsNewerFiles(t *testing.T) {
	f := newFolder(t)
	f.put("a.md", "a", "b.md", "b", "c.md", "c", "d.md", "d", "e.md", "e", "settings.json", "old")
	f.snap()
	f.check(os.Remove(f.Claude.Path("a.md")))
	if f.snap().Lost != "" {
		t.Error("one file is no mass deletion")
	}
	f.check(os.RemoveAll(string(f.Claude)))
	f.put("settings.json", "new", "later.md", "later")
	f.snap()
	if p := f.restore(Request{}); fmt.Sprint(p.Kept) != "[settings.json]" {
		t.Errorf("kept %v", p.Kept)
	}
	f.holds("a.md", "a", "e.md", "e", "settings.json", "new", "later.md", "later")
	f.restore(Request{Path: "settings.json"})
	f.holds("settings.json", "old")
}

func TestRestoreOfAnEarlierTimeSavesWhatIsThereFirst(t *testing.T) {
	f := newFolder(t)
	f.put("CLAUDE.md", "one")
	f.snap()
	log, _ := f.Log(t.Context(), 1, "")
	f.put("CLAUDE.md", "never snapshotted")
	f.restore(Request{At: log[0].ID[:8]})
	f.holds("CLAUDE.md", "one")
	f.restore(Request{Path: "CLAUDE.md"})
	f.holds("CLAUDE.md", "never snapshotted")
}

func (f folder) link(name, target string) {
	f.check(os.MkdirAll(filepath.Dir(f.Claude.Path(name)), 0o700))
	f.check(os.Symlink(target, f.Claude.Path(name)))
}

// stowed has files behind links, one of them behind two.
func stowed(t *testing.T) (f folder, files []string) {
	f = newFolder(t)
	f.put("settings.json", "{}", "a.md", "a", "b.md", "b", "c.md", "c", "d.md", "d", "../dotfiles/skills/a/SKILL.md", "a", "../dotfiles/CLAUDE.md", "rules", "../shared/SKILL.md", "b")
	f.link("skills", "../dotfiles/skills")
	f.link("CLAUDE.md", "../dotfiles/CLAUDE.md")
	f.link("skills/b", "../../shared")
	return f, []string{"../dotfiles/skills/a/SKILL.md", "a", "../dotfiles/CLAUDE.md", "rules", "../shared/SKILL.md", "b", "skills/b/SKILL.md", "b", "CLAUDE.md", "rules"}
}

func TestWhatIsBehindLinksIsMissedAndComesBackThroughThem(t *testing.T) {
	for _, gone := range [][]string{{"../dotfiles", "../shared"}, {"../dotfiles", "../shared", "."}} {
		f, files := stowed(t)
		f.link("skills/home", f.Home.User)
		f.link("skills/loop", ".")
		f.snap()
		for _, name := range gone {
			f.check(os.RemoveAll(f.Claude.Path(name)))
		}
		if f.snap().Lost == "" {
			t.Errorf("there was no alarm for %s", gone)
		}
		if p := f.restore(Request{}); len(p.Links) != 3 {
			t.Errorf("the plan shows %v", p.Links)
		}
		f.holds(files...)
		f.put("../dotfiles/CLAUDE.md", "spoilt")
		f.restore(Request{Path: "CLAUDE.md"})
		f.holds(files...)
	}
}

func TestAHugeLinkedTreeIsNamedAndIsNoDeletion(t *testing.T) {
	f, _ := stowed(t)
	f.snap()
	for i := range maxLinkedBytes/maxFile + 1 {
		name := f.Claude.Path(fmt.Sprint("skills/big", i))
		f.check(os.WriteFile(name, nil, 0o600))
		f.check(os.Truncate(name, maxFile))
	}
	if r := f.snap(); fmt.Sprint(r.Skipped) != fmt.Sprint([]Skipped{{"skills", HugeLink}}) || len(r.Changes) > 0 || r.Lost != "" {
		t.Errorf("got %+v", r)
	}
}

func TestMCPServersComeBackOnlyWhenAsked(t *testing.T) {
	f := newFolder(t)
	f.put("CLAUDE.md", "x", "../.claude.json", `{"oauthAccount":"private","mcpServers":{"a.b":{"url":"one"},"7":{}},"projects":{"/p.q":{"mcpServers":{"c":{"url":"two"}}}}}`)
	f.snap()
	f.put("../.claude.json", `{"mcpServers":{"a.b":{"url":"newer"}},"theme":"dark"}`)
	f.snap()
	f.restore(Request{})
	f.holds("../.claude.json", `{"mcpServers":{"a.b":{"url":"newer"}},"theme":"dark"}`)
	f.restore(Request{Servers: true})
	state, _ := os.ReadFile(f.stateFile())
	if got := strings.Join(strings.Fields(string(state)), ""); got != `{"mcpServers":{"a.b":{"url":"newer"},"7":{}},"theme":"dark","projects":{"/p.q":{"mcpServers":{"c":{"url":"two"}}}}}` {
		t.Errorf("got %s", got)
	}
	if strings.Contains(f.run("--git-dir", f.Dir(), "log", "-p"), "private") {
		t.Error("the login was backed up")
	}
}
