package claude

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"waterbear/core/machine/home"
)

// server is an MCP server, and its path in .claude.json.
type server struct{ name, path, raw string }

func serversIn(state []byte) (servers []server) {
	add := func(list gjson.Result, path string) {
		list.ForEach(func(name, about gjson.Result) bool {
			// The colon keeps a name that is a number from being taken for an index.
			servers = append(servers, server{name.Str, path + "mcpServers.:" + gjson.Escape(name.Str), about.Raw})
			return true
		})
	}
	add(gjson.GetBytes(state, "mcpServers"), "")
	gjson.GetBytes(state, "projects").ForEach(func(dir, project gjson.Result) bool {
		add(project.Get("mcpServers"), "projects."+gjson.Escape(dir.Str)+".")
		return true
	})
	return servers
}

func readState(file string) ([]byte, error) {
	state, err := home.ReadText(file)
	if errors.Is(err, fs.ErrNotExist) {
		return []byte("{}"), nil
	} else if err == nil && !gjson.ValidBytes(state) {
		err = errors.New(file + " is not valid JSON")
	}
	return state, err
}

// Servers returns a .claude.json with nothing but its MCP servers, or nil if it has none.
func Servers(file string) (only []byte, err error) {
	state, err := readState(file)
	if err != nil {
		return nil, err
	}
	for _, s := range serversIn(state) {
		if only, err = sjson.SetRawBytes(only, s.path, []byte(s.raw)); err != nil {
			return nil, err
		}
	}
	if only == nil {
		return nil, nil
	}
	return []byte(gjson.GetBytes(only, "@pretty").Raw), nil
}

// LostServers names the servers in kept that a .claude.json lacks, and returns that file with them.
func LostServers(file string, kept []byte) (names []string, mended []byte, err error) {
	if mended, err = readState(file); err != nil {
		return nil, nil, err
	}
	present := map[string]bool{}
	for _, s := range serversIn(mended) {
		present[s.path] = true
	}
	for _, s := range serversIn(kept) {
		if !present[s.path] && err == nil {
			names = append(names, s.name)
			mended, err = sjson.SetRawBytes(mended, s.path, []byte(s.raw))
		}
	}
	return names, mended, err
}

// RestoreServers adds the servers that a .claude.json lacks, and changes nothing else in it.
func RestoreServers(file string, kept []byte) error {
	_, mended, err := LostServers(file, kept)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(file); err == nil {
		if file, err = filepath.EvalSymlinks(file); err != nil {
			return err
		}
	}
	return home.Write(file, mended)
}
