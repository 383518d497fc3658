package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"waterbear/core"
)

func TestChangesAsGitSeesThem(t *testing.T) {
	root := t.TempDir()
	g := Git{Env: core.ParseEnv([]string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"})}
	git := func(args ...string) {
		if _, err := g.run(t.Context(), root, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := func(text string) {
		t.Helper()
		files, err := g.Diff(t.Context(), root)
		var got string
		for _, f := range files {
			got += fmt.Sprintf("%s +%d -%d %.11q %t %t; ", f.Path, f.Added, f.Removed, f.Patch, f.Binary, f.Cut)
		}
		if got != text || err != nil {
			t.Errorf("got %s%v", got, err)
		}
	}
	git("init", "--quiet", "--initial-branch", "main")
	write(`é "b" c`, "one\n")
	write("same", "same\n")
	git("add", "same")
	want(`same +1 -0 "@@ -0,0 +1 " false false; é "b" c +1 -0 "+one" false false; `)
	git("add", ".")
	git("commit", "--quiet", "--message", "first")
	if err := os.Chtimes(filepath.Join(root, "same"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	want("")
	write(`é "b" c`, "two\n")
	write("binary", "\x00")
	write("huge", strings.Repeat("x", maxPatch+1))
	want(`é "b" c +1 -1 "@@ -1 +1 @@" false false; binary +0 -0 "" true false; huge +0 -0 "" false true; `)

	w := core.Worktree{Repository: root, Dir: filepath.Join(t.TempDir(), "max"), Branch: "waterbear/max"}
	err := g.AddWorktree(t.Context(), w, root, false)
	if found := Find(w.Dir); err != nil || found.Branch != w.Branch || found.Repository != root {
		t.Errorf("got %+v, %v", found, err)
	}
}
