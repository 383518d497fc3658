package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

// desktopRecord names the only fields that are read: the files can hold private text.
type desktopRecord struct {
	ID         string   `json:"sessionId"`
	CLI        string   `json:"cliSessionId"`
	Prior      []string `json:"priorCliSessionIds"`
	PreClear   string   `json:"preClearCliSessionId"`
	ForkedFrom string   `json:"forkedFromSessionId"`
	Title      string   `json:"title"`
	Archived   bool     `json:"isArchived"`
	Worktree   string   `json:"worktreePath"`
}

// Desktop reads Claude Desktop's records of its chats, each again only when it has changed.
type Desktop struct {
	// Home is the user's home folder.
	Home string

	mu    sync.Mutex
	known map[string]knownChat
}

type knownChat struct {
	stamp string
	chat  core.DesktopChat
}

// Chats lists every chat of every profile. One that is caught half-written keeps its last reading.
func (d *Desktop) Chats() (chats []core.DesktopChat) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := map[string]knownChat{}
	for _, root := range []string{"Library/Application Support", ".config"} {
		names, _ := fs.Glob(os.DirFS(d.Home), root+"/Claude*/claude-code-sessions/*/*/local_*.json")
		for _, name := range names {
			path := filepath.Join(d.Home, name)
			k := d.known[path]
			if stamp := home.Stamp(path); stamp != k.stamp {
				if chat, err := readChat(path); err == nil {
					k = knownChat{stamp, chat}
				}
			}
			known[path] = k
			if k.chat.Conversation != "" {
				chats = append(chats, k.chat)
			}
		}
	}
	d.known = known
	return chats
}

func readChat(path string) (core.DesktopChat, error) {
	var r desktopRecord
	data, err := os.ReadFile(path)
	if err == nil {
		err = codec.Unmarshal(data, &r)
	}
	// What came before a /clear is not continued by what came after it.
	prior := r.Prior[slices.Index(r.Prior, r.PreClear)+1:]
	return core.DesktopChat{
		ID: r.ID, Conversation: r.CLI, Prior: prior, ForkedFrom: r.ForkedFrom, Title: r.Title, Archived: r.Archived, Worktree: r.Worktree,
	}, err
}
