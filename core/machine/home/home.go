// Package home says where waterbear's own files are.
package home

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"

	"waterbear/core"
)

// Home is one user's waterbear.
type Home struct {
	// User is the user's home folder.
	User string
	// State holds everything that waterbear writes.
	State string
	// Config is the path of config.toml.
	Config string
	// Custom is set when WATERBEAR_HOME chose the place.
	Custom bool
}

// Variables are the environment variables that decide where a Home is.
var Variables = []string{"HOME", "WATERBEAR_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"}

// Find locates the Home that an environment points to.
func Find(env core.Env) (Home, error) {
	user := env.Get("HOME")
	if !filepath.IsAbs(user) {
		return Home{}, errors.New("HOME is not set to an absolute path")
	}
	if custom := env.Get("WATERBEAR_HOME"); custom != "" {
		if !filepath.IsAbs(custom) {
			return Home{}, fmt.Errorf("WATERBEAR_HOME must be an absolute path, not %q", custom)
		}
		return Home{User: user, State: filepath.Clean(custom), Config: filepath.Join(custom, "config.toml"), Custom: true}, nil
	}
	return Home{
		User:   user,
		State:  filepath.Join(cmp.Or(env.Get("XDG_STATE_HOME"), filepath.Join(user, ".local", "state")), "waterbear"),
		Config: filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(user, ".config")), "waterbear", "config.toml"),
	}, nil
}

// Path joins names onto the state folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(h.State, filepath.Join(names...))
}

// GuardLock is held by the running guard.
func (h Home) GuardLock() string { return h.Path("guard.lock") }

// ProgramLink leads to the guard's program, even after that has been moved.
func (h Home) ProgramLink() string { return h.Path("bin", "waterbear") }

// GuardStopped exists from `guard stop` until the next guard has looked at every agent.
func (h Home) GuardStopped() string { return h.Path("guard.stopped") }

// GuardLog is the guard's own log.
func (h Home) GuardLog() string { return h.Path("guard.log") }

// Tag is a short name for this Home among others of the same user.
func (h Home) Tag() string { return Tag(h.State) }

// Tag shortens any text to a name that is safe for a file.
func Tag(text string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text))
	return hex.EncodeToString(sum.Sum(nil))
}

// maxSocket is the longest socket path that both macOS and Linux take.
const maxSocket = 103

// Socket is the guard's socket. Where the state folder's path is too long for one, it is
// in a private folder under /tmp, which unlike TMPDIR is the same for a service and a shell.
func (h Home) Socket() string {
	if path := h.Path("guard.sock"); len(path) <= maxSocket {
		return path
	}
	return fmt.Sprintf("/tmp/waterbear-%d/%s.sock", os.Getuid(), h.Tag())
}
