package proc

import (
	"os/exec"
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
