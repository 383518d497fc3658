package core

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// Older reports whether both are release numbers and a comes before b.
func Older(a, b string) bool {
	a = "v" + strings.TrimPrefix(a, "v")
	b = "v" + strings.TrimPrefix(b, "v")
	return semver.IsValid(a) && semver.IsValid(b) && semver.Compare(a, b) < 0
}

// UpgradeAdvice says which of a client and a guard to upgrade, or returns "" if they are the same version.
func UpgradeAdvice(client, guard string) string {
	switch {
	case client == guard || guard == "":
		return ""
	case Older(client, guard):
		return fmt.Sprintf("The guard is version %s, so upgrade this waterbear, which is %s.", guard, client)
	case Older(guard, client):
		return fmt.Sprintf("This waterbear is version %s, so upgrade the guard's, which is %s, and run: waterbear guard start", client, guard)
	}
	return fmt.Sprintf("This waterbear is %s and the guard is %s. To replace the guard with this one, run: waterbear guard start", client, guard)
}

// Build is one executable file of waterbear.
type Build struct{ Version, ID string }

// Replaces reports whether a command of this build should replace the running guard. inPlace means
// that it is the file which the guard was started from, as after `make install`. Any other copy
// does so only as a higher release, and only for a command that changes something.
func (b Build) Replaces(guard GuardView, inPlace, changes bool) bool {
	switch {
	case b.ID == string(guard.Build) || Older(b.Version, string(guard.Version)):
		return false
	case inPlace:
		return true
	}
	return changes && Older(string(guard.Version), b.Version)
}

// tmuxOlder compares versions such as 3.3a and next-3.7. One that cannot be read is not older.
func tmuxOlder(a, b string) bool {
	number := func(version string) string {
		return strings.TrimRight(strings.TrimPrefix(version, "next-"), "abcdefghijklmnopqrstuvwxyz-")
	}
	return Older(number(a), number(b))
}

// CheckTmux checks the program's version against that of its running server, which is empty if there is none.
// silence is why a server could not be asked.
func CheckTmux(f *Findings, program, server string, silence error) {
	const restart = "when the agents are idle, end the old server, which `pgrep -l tmux` lists; they come back in a new one"
	switch {
	case tmuxOlder(program, "3.2"):
		f.Add(Problem, "tmux", "tmux "+program+" is too old", "install tmux 3.2a or later")
	case silence != nil:
		f.Add(Problem, "tmux", "tmux "+program+" gets no answer from its server, which may be of another version: "+silence.Error(), restart)
	case tmuxOlder(server, "3.6") && !tmuxOlder(program, "3.6"):
		f.Add(Problem, "tmux", "tmux "+program+" cannot attach to its server, which is still "+server, restart)
	case server != "" && server != program:
		f.Add(Note, "tmux", "tmux is "+program+", and its server is still "+server, restart)
	default:
		f.Add(Fine, "tmux", "tmux "+program, "")
	}
}
