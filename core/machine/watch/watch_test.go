package watch

import (
	"os"
	"path/filepath"
	"testing"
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
