// Package home says where waterbear's own files are.
package home

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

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

// Private creates a folder that only its owner can enter, and refuses another user's.
func Private(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s belongs to another user", dir)
	}
	return os.Chmod(dir, 0o700)
}

// Write replaces a private file atomically, and returns once that would survive a power cut.
func Write(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// WriteQuickly replaces a private file atomically, without waiting for the disk.
func WriteQuickly(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// Refresh writes a private file unless it already has this content, so it works on a full disk.
func Refresh(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == string(data) {
		return nil
	}
	return Write(path, data)
}

// Stamp changes whenever a file does. It is empty for a file that does not exist.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(Inode(info), "-", info.Size(), "-", info.ModTime().UnixNano())
}

// Inode tells a file from another that has taken its name.
func Inode(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}

// Sum is the SHA-256 of a file's first bytes.
func Sum(path string, length int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(f, length))
	return hex.EncodeToString(sum.Sum(nil)), err
}
