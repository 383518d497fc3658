// Package archive is what a user has written and said in Claude Code's folders. Its packages back
// that up, list it, count it and check it.
package archive

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/archive/journal"
	"waterbear/core/archive/search"
	"waterbear/core/archive/usage"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/config"
	"waterbear/core/machine/store"
	"waterbear/transcript"
)

// Archive is one user's.
type Archive struct {
	Store store.Store
	Env   core.Env
}

// Folder is the user's own Claude Code folder.
func (a Archive) Folder() claude.Dir { return claude.DirOf(a.Env) }

// Repo is the history of that folder.
func (a Archive) Repo() backup.Repo {
	settings, _ := config.Load(a.Store.Home) // with a mistake, the last good settings
	return backup.Repo{Home: a.Store.Home, Claude: a.Folder(), Env: a.Env, Remote: settings.Backup.Remote}
}

// Incomplete lists the agents whose transcripts are missing or have lost turns.
func (a Archive) Incomplete() (names []string) {
	all, _ := a.Store.LoadAll() // with no records there is nothing to restore
	for _, agent := range all.Installed() {
		path, _ := claude.TranscriptOf(agent, agent.Pin)
		if backup.Lacks(path, backup.CopyPath(a.Store, agent.ID, agent.Pin.ID)) {
			names = append(names, agent.Name)
		}
	}
	return names
}

// Conversations lists every conversation, the newest first, with our copies of those that were deleted.
func (a Archive) Conversations() ([]core.Conversation, error) {
	all, err := a.Store.LoadAll()
	chats := (&claude.Desktop{Home: a.Store.User}).Chats()
	list := []core.Conversation{}
	for _, dir := range claude.DirsOf(a.Env, all.Installed()) {
		list = append(catalog.Catalog{Home: a.Store.Home, Claude: dir}.Conversations(chats, all.Installed()), list...)
	}
	listed := make(map[string]bool, len(list))
	for _, c := range list {
		listed[c.SessionID] = true
	}
	for _, agent := range a.Store.WithAllPins(all.Agents) {
		if !slices.ContainsFunc(append(agent.Earlier, agent.Pin), func(p core.Pin) bool { return p.Spoken && !listed[p.ID] }) {
			continue
		}
		for _, c := range (catalog.Catalog{Home: a.Store.Home}).Copies(filepath.Dir(backup.CopyPath(a.Store, agent.ID, "")), all.Installed()) {
			c.Deleted = true
			if !listed[c.SessionID] {
				list = append(list, c)
			}
			listed[c.SessionID] = true
		}
	}
	catalog.Sweep(a.Store.Home, list)
	slices.SortStableFunc(list, func(a, b core.Conversation) int { return b.Updated.Compare(a.Updated.Time) })
	return list, err
}

// Search lists the conversations that have every word and quoted phrase of a query, or all if it has none.
func (a Archive) Search(ctx context.Context, query string, tools bool, progress func(done, all int)) ([]core.Conversation, error) {
	terms := core.ParseQuery(query)
	if len(terms) == 0 {
		return a.Conversations()
	}
	var err error
	hits := search.Search{Home: a.Store.Home, Query: terms, Tools: tools, Progress: progress}.Run(ctx, func() (all []core.Conversation) {
		all, err = a.Conversations()
		return all
	})
	return hits, cmp.Or(err, ctx.Err())
}

// Page reads a part of any conversation.
func (a Archive) Page(conversation string, part transcript.Range) (transcript.Page, error) {
	all, _ := a.Conversations() // without records, it only lacks our copies
	i := slices.IndexFunc(all, func(c core.Conversation) bool { return c.SessionID == conversation })
	if i < 0 {
		return transcript.Page{}, errors.New("that conversation is gone")
	}
	f, err := transcript.Open(all[i].Path)
	if err != nil {
		return transcript.Page{}, err
	}
	defer f.Close()
	return f.Page(part)
}

// Usage counts tokens from a time on.
func (a Archive) Usage(since time.Time, bySubagent bool) ([]usage.Row, error) {
	all, err := a.Store.LoadAll()
	meter := usage.Meter{Since: since, Split: bySubagent, Cache: &a.Store.Home}
	for _, dir := range claude.DirsOf(a.Env, all.Agents) {
		meter.Read(dir)
	}
	return meter.Rows(a.Store.WithAllPins(all.Agents)), err
}

// Journal writes the notes of some transcripts, or of all.
func (a Archive) Journal(ctx context.Context, paths []string) ([]journal.Entry, error) {
	settings, err := config.Load(a.Store.Home)
	if err != nil && settings.Journal.Folder == "" {
		return nil, err
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 {
		paths = a.transcripts()
	}
	return journal.Journal{Journal: settings.Journal, Home: a.Store.Home, Env: a.Env}.Write(ctx, paths...)
}

func (a Archive) transcripts() (paths []string) {
	all, _ := a.Store.LoadAll() // they only add other Claude Code folders
	for _, dir := range claude.DirsOf(a.Env, all.Agents) {
		names, _ := fs.Glob(os.DirFS(dir.Projects()), "*/*.jsonl")
		for _, name := range names {
			paths = append(paths, dir.Path("projects", name))
		}
	}
	return paths
}
