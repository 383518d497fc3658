package backup

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
)

const secret = "curl -u me:hunter2hunter2"

func (f *folder) withRemote() {
	f.Remote = filepath.Join(f.TempDir(), "remote.git")
	f.run("init", "-q", "--bare", "--initial-branch=main", f.Remote)
}

func (f folder) mirror() { f.Helper(); f.check(f.Mirror(f.Context(), f.Scan(), false)) }

func (f folder) pushed() string { return f.run("--git-dir", f.Remote, "log", "--all", "--text", "-p") }

func (f folder) newKey() (file string) {
	identity, _ := age.GenerateX25519Identity()
	file = filepath.Join(f.TempDir(), "key.txt")
	f.check(os.WriteFile(file, []byte("# created: today\r\n"+identity.String()+"\r\n"), 0o600))
	return file
}

func TestTheMirrorHoldsEveryFileAndNoSecret(t *testing.T) {
	f, files := stowed(t)
	f.withRemote()
	f.put("hooks/.env", secret, "logo.png", "\x00\x01")
	f.check(f.UsePassphrase("correct horse battery"))
	f.mirror()
	first := f.pushed()
	f.mirror()
	if strings.Contains(first, "hunter2") || f.pushed() != first {
		t.Error("a secret was pushed, or an unchanged file was pushed again")
	}

	other := newFolder(t)
	other.Remote = f.Remote
	says := func(passphrase string) Request {
		return Request{Remote: true, Secret: Secret{Passphrase: func() (string, error) { return passphrase, nil }}}
	}
	if _, err := other.Plan(t.Context(), says("a wrong guess")); err == nil || !strings.Contains(err.Error(), "passphrase") {
		t.Errorf("got %v", err)
	}
	other.restore(says("correct horse battery"))
	other.holds(append(files, "hooks/.env", secret, "logo.png", "\x00\x01")...)
	other.put("a.md", "changed")
	other.mirror()
	if changed := f.run("--git-dir", f.Remote, "show", "--name-only", "--format="); changed != "files/a.md.age\n" {
		t.Errorf("the new machine pushed %q", changed)
	}
}

func TestTheMirrorRestoresWithGitAndAgeAlone(t *testing.T) {
	f, _ := stowed(t)
	f.withRemote()
	f.put("hooks/%a b.sh", secret, "skills/a/x", "")
	f.check(os.Chmod(f.Claude.Path("hooks/%a b.sh"), 0o700))
	f.check(os.Mkdir(f.Claude.Path("empty"), 0o700))
	key := f.newKey()
	f.check(f.UseKey(key))
	f.mirror()
	other := newFolder(t)
	clone := filepath.Join(other.Home.User, "clone")
	f.run("clone", "-q", f.Remote, clone)
	told, _ := os.ReadFile(filepath.Join(clone, guideFile))
	script := string(told[strings.Index(string(told), "find files"):strings.Index(string(told), "\nFiles that")])
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = clone
	cmd.Env = append(other.Env.Strings(), "KEY="+key)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	other.holds("hooks/%a b.sh", secret, "skills/b/SKILL.md", "b", "CLAUDE.md", "rules")
	if info, _ := os.Stat(other.Claude.Path("hooks/%a b.sh")); modeOf(info) != execMode || !isFolder(other.Claude.Path("empty")) {
		t.Error("a mode or an empty folder was lost")
	}
	other.Remote = f.Remote
	if _, err := other.Plan(t.Context(), Request{Remote: true, Secret: Secret{KeyFile: f.newKey()}}); !errors.Is(err, errWrongKey) {
		t.Errorf("got %v", err)
	}
}

func TestAClearMirrorWaitsForAKeyAndStillRestores(t *testing.T) {
	f := newFolder(t)
	f.withRemote()
	f.put("CLAUDE.md", "old")
	f.snap()
	// The first version pushed this branch, and left commits on it when a push failed.
	f.run("--git-dir", f.Dir(), "push", "-q", f.Remote, localBranch)
	old := f.head(t.Context(), localBranch)
	f.put("CLAUDE.md", secret)
	f.snap()
	f.run("--git-dir", f.Dir(), "update-ref", clearBranch, localBranch)
	if err := f.Mirror(t.Context(), f.Scan(), true); !errors.Is(err, ErrNoKey) {
		t.Errorf("got %v", err)
	}
	key := f.newKey()
	f.check(f.UseKey(key))
	f.mirror()
	if strings.Contains(f.pushed(), "hunter2") {
		t.Error("a secret was pushed")
	}

	other := newFolder(t)
	other.Remote = f.Remote
	other.put("settings.json", "{}")
	other.check(other.UseKey(key))
	if other.Mirror(t.Context(), other.Scan(), false) == nil {
		t.Error("a new machine wrote over the mirror")
	}
	other.restore(Request{Remote: true, At: old[:8]})
	other.holds("CLAUDE.md", "old")
	other.restore(Request{Remote: true, Path: "CLAUDE.md", Secret: Secret{KeyFile: key}})
	other.holds("CLAUDE.md", secret)
}

func TestTheMirrorIsPushedWhateverTheUsersGitPrefers(t *testing.T) {
	f := newFolder(t)
	f.withRemote()
	f.put("CLAUDE.md", "mine")
	f.check(os.WriteFile(filepath.Join(f.Env.Get("HOME"), ".gitconfig"), []byte("[push]\ngpgSign = true\n"), 0o600))
	// This git makes SHA-256 repositories unless it is told otherwise.
	bin := t.TempDir()
	git, _ := exec.LookPath("git")
	f.check(os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nGIT_DEFAULT_HASH=sha256 exec "+git+` "$@"`), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	f.check(f.UseKey(f.newKey()))
	f.mirror()
	first := f.pushed()
	f.mirror()
	if first == "" || f.pushed() != first {
		t.Error("nothing was pushed, or an unchanged file was pushed again")
	}
	f.withRemote()
	if err := f.Mirror(f.Context(), f.Scan(), true); err == nil || !strings.Contains(err.Error(), "--object-format=sha1") {
		t.Errorf("for a SHA-256 remote, got %v", err)
	}
}
