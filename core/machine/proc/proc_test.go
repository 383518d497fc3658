package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/creack/pty"
)

// A crash must not be mistaken for a closed pane, whenever it is looked at.
func TestDyingProcessKeepsItsTerminal(t *testing.T) {
	for range 200 {
		cmd := exec.CommandContext(t.Context(), "sleep", "60")
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		for info, err := Stat(cmd.Process.Pid); err == nil; info, err = Stat(cmd.Process.Pid) {
			if !info.Terminal {
				t.Fatal("it was reported as hung up")
			}
		}
		_ = cmd.Wait()
		_ = terminal.Close()
	}
}

func TestOutlastReturnsOnlyOnceItHasGone(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sleep", "0.05")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	info, _ := Stat(cmd.Process.Pid)
	if err := Outlast(t.Context(), info.Process); err != nil || Alive(info.Process) || cmd.Wait() != nil {
		t.Errorf("it returned early: %v", err)
	}
}

func TestAnLsofThatHangsIsGivenUpOn(t *testing.T) {
	program := filepath.Join(t.TempDir(), "lsof")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho p7; echo \"n$*\"; exec sleep 600"), 0o700); err != nil {
		t.Fatal(err)
	}
	if got := Lsof(t.Context(), program, 7); !slices.Equal(got, []string{"-w -n -P -Fn -p 7"}) {
		t.Errorf("got %q", got)
	}
}
