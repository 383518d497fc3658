package claude

import (
	"os"
	"path/filepath"

	"waterbear/core/codec"
	"waterbear/core/machine/home"

	"github.com/tidwall/sjson"
)

// WithStatusLine puts our command in a body's status line, which runs after each change of
// permission mode. Claude Code merges the user's other options for it, such as padding, by itself.
func WithStatusLine(settings []byte, command string) ([]byte, error) {
	settings, err := sjson.SetBytes(settings, "statusLine.type", "command")
	if err != nil {
		return nil, err
	}
	return sjson.SetBytes(settings, "statusLine.command", command)
}

// StatusLine is the user's own status line command as their settings stand now, or "".
func (s Sources) StatusLine() string { return s.last("statusLine.command").Str }

// sourcesFile is among an agent's files, for its status line to read.
const sourcesFile = "status-line.json"

// Save stores the sources that an agent's arguments name.
func (s Sources) Save(dir string) error {
	data, err := codec.Marshal(Sources{Flag: s.Flag, Only: s.Only})
	if err != nil {
		return err
	}
	if len(s.Flag) <= len("{}") && s.Only == nil { // the usual case needs no room on the disk
		return os.RemoveAll(filepath.Join(dir, sourcesFile))
	}
	return home.Refresh(filepath.Join(dir, sourcesFile), data)
}

// LoadSources reads what Save stored. Without it, the settings files still apply.
func LoadSources(dir string) (s Sources) {
	data, _ := os.ReadFile(filepath.Join(dir, sourcesFile))
	_ = codec.Unmarshal(data, &s)
	return s
}
