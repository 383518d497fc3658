package watch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"waterbear/core/machine/home"
)

func TestAPathIsFollowedThroughCreationAndDeletion(t *testing.T) {
	follow(t, false)
	follow(t, true)
}

func follow(t *testing.T, polls bool) {
	w := New(func(error) {})
	defer w.Close()
	w.polls = polls
	root := t.TempDir()
	path := filepath.Join(root, "a", "b", "file")
	seen := make(chan string, 1000)
	w.Set("test", func(string) { text, _ := os.ReadFile(path); seen <- string(text) }, path)
	for _, text := range []string{"made", "made again"} {
		_ = os.RemoveAll(filepath.Join(root, "a"))
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		for _, version := range []string{text, text + ", and changed"} {
			if err := os.WriteFile(path, []byte(version), 0o600); err != nil {
				t.Fatal(err)
			}
			for got := ""; got != version; {
				got = <-seen
			}
		}
	}
}

func TestALinksTargetIsFollowedThroughAtomicSaves(t *testing.T) {
	w := New(func(error) {})
	defer w.Close()
	w.polls = true
	root, _ := filepath.EvalSymlinks(t.TempDir())
	link := filepath.Join(root, "link")
	target := filepath.Join(root, "dotfiles", "config")
	if err := errors.Join(home.WriteQuickly(target, nil), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	seen := make(chan string, 1000)
	// Only the target is watched here, as if the link's own watch had been lost.
	w.Set("test", func(string) { text, _ := os.ReadFile(link); seen <- string(text) }, WithTarget(link)[1])
	for _, version := range []string{"saved", "saved again"} {
		if err := home.WriteQuickly(target, []byte(version)); err != nil {
			t.Fatal(err)
		}
		for got := ""; got != version; {
			got = <-seen
		}
	}
}
