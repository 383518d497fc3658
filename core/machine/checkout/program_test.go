package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"waterbear/core"
)

func TestAStubIsNoGit(t *testing.T) {
	t.Setenv("PATH", "/usr/bin")
	tools := filepath.Join(t.TempDir(), "xcode-select")
	for script, want := range map[string]error{"exit 2": ErrNoGit, "echo /removed/by/an/upgrade": ErrNoGit, "echo /": nil} {
		if err := os.WriteFile(tools, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := installed(t.Context(), core.MacOS, tools); !errors.Is(err, want) || installed(t.Context(), "linux", tools) != nil {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
