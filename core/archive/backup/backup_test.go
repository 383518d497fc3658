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
	r, err := f.Take(f.Context(), Scan(f.Claude))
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
	}
	f.put(append(authored, ".credentials.json", "secret", "projects/p/id.jsonl", "talk", "history.jsonl", "talk", "skills/clone/.credentials.json", "secret")...)
	f.check(os.Chmod(f.Claude.Path("hooks/run.sh"), 0o755))
	f.check(os.Symlink("../mine/linked", f.Claude.Path("skills/linked")))
	f.check(os.Symlink("../projects", f.Claude.Path("skills/sly")))
	clone := f.Claude.Path("skills/clone")
	f.run("init", "-q", clone)
	f.run("-C", clone, "commit", "-q", "--allow-empty", "-m", "its own history")
	f.run("-C", clone, "pack-refs", "--all")
	f.snap()
	f.run("--git-dir", f.Dir(), "fsck", "--strict")

	f.check(os.RemoveAll(string(f.Claude)))
	if f.snap().Lost == "" {
		t.Error("there was no alarm")
	}
	f.restore(Request{})
	f.holds(append(authored, "skills/linked/SKILL.md", "inside", ".credentials.json", "", "projects/p/id.jsonl", "", "history.jsonl", "", "skills/clone/.credentials.json", "")...)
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

func TestMirrorNeverHoldsASecretAndSeedsANewMachine(t *testing.T) {
	f := newFolder(t)
	f.Remote = filepath.Join(t.TempDir(), "remote.git")
	f.run("init", "-q", "--bare", f.Remote)
	token := "ghp_" + strings.Repeat("a1", 18)
	f.put("CLAUDE.md", "Keep the token: $TOKEN. A password: never write one down.", "settings.json", `{"env":{"X":"`+token+`"}}`, "hooks/.env", "A=b",
		"rules/db.md", "DB_PASSWORD=hunter2hunter2")
	f.snap()
	left, err := f.Mirror(t.Context(), Scan(f.Claude), false)
	if got := fmt.Sprint(left); err != nil || len(left) != 3 || !strings.Contains(got, "settings.json line 1") {
		t.Errorf("left out %v, %v", got, err)
	}
	if all := f.run("--git-dir", f.Remote, "log", "--all", "-p"); strings.Contains(all, token) || strings.Contains(all, "hunter2") {
		t.Errorf("a secret was pushed:\n%s", all)
	}

	other := newFolder(t)
	other.Remote = f.Remote
	other.put("settings.json", "{}")
	if _, err := other.Mirror(t.Context(), Scan(other.Claude), false); err == nil {
		t.Error("a new machine wrote over the mirror")
	}
	other.restore(Request{Remote: true})
	other.holds("CLAUDE.md", "Keep the token: $TOKEN. A password: never write one down.")
	_, err = other.Mirror(t.Context(), Scan(other.Claude), false)
	f.check(err)
}
