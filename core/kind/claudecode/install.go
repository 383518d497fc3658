package claudecode

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/archive/catalog"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
	"waterbear/transcript"
)

// Account implements core.SessionKind.
func (*Kind) Account(a core.Agent) string { return string(claude.DirFor(a)) }

// AccountVariable implements core.SessionKind.
func (*Kind) AccountVariable() string { return "CLAUDE_CONFIG_DIR" }

// Running implements core.SessionKind.
func (*Kind) Running(a core.Agent) []core.Session { return claude.DirFor(a).SessionsExcept(nil).Value }

// Complete implements core.SessionKind.
func (*Kind) Complete(a core.Agent, start string) (ids []string) {
	paths, _ := fs.Glob(os.DirFS(claude.DirFor(a).Projects()), "*/"+start+"*.jsonl")
	for _, path := range paths {
		ids = append(ids, transcript.ID(path))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// FolderOf implements core.SessionKind.
func (k *Kind) FolderOf(a core.Agent) (string, error) {
	path, found := claude.TranscriptOf(a, a.Pin)
	if !found {
		path = backup.CopyPath(k.store, a.ID, a.Pin.ID) // it is put back before the launch
	}
	about, err := catalog.Fingerprint(path)
	switch {
	case os.IsNotExist(err):
		return "", fmt.Errorf("there is no conversation %s in %s. Find it with: waterbear conversations", a.Pin.ID, claude.DirFor(a).Projects())
	case err != nil:
		return "", err
	case !about.Messages || about.Sidechain:
		return "", fmt.Errorf("conversation %s has no messages, so it cannot be resumed", a.Pin.ID)
	}
	return about.Dir, nil
}

func (k *Kind) catalog(a core.Agent) catalog.Catalog {
	return catalog.Catalog{Home: k.store.Home, Claude: claude.DirFor(a)}
}

// TipOf implements core.SessionKind.
func (k *Kind) TipOf(a core.Agent, pin core.Pin) core.Tip {
	path, _ := claude.TranscriptOf(a, pin)
	return k.catalog(a).Tip(path, pin, k.desktopChats())
}

// LastMode implements core.SessionKind.
func (*Kind) LastMode(a core.Agent, folder, conversation string) core.Mode {
	return lastMode(claude.DirFor(a), folder, conversation)
}

func lastMode(dir claude.Dir, folder, conversation string) core.Mode {
	path, _ := dir.Locate(folder, conversation)
	f, err := transcript.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	row, _ := f.LastRow(func(r *transcript.Row) bool { return core.ParseMode(r.Mode) != "" })
	return core.ParseMode(row.Mode)
}

// SortArgs implements core.SessionKind.
func (*Kind) SortArgs(args []string) core.Replay { return claude.Sort(args) }

// ArgsOf implements core.SessionKind.
func (k *Kind) ArgsOf(s core.Session) core.Replay {
	args, _, err := proc.Command(s.Process.PID)
	if err != nil || core.SurfaceOf(s.Entrypoint) != core.SurfaceCLI {
		return core.Replay{}
	}
	var words []string
	for _, o := range claude.Options(args[1:]) {
		ours := o.Flag == "--settings" && strings.HasPrefix(o.Value(), k.store.State)
		if o.Flag != "" && !ours {
			words = append(words, o.Words...)
		}
	}
	return claude.Sort(words)
}

// CheckSettings implements core.SessionKind.
func (*Kind) CheckSettings(spec core.Spec) error {
	_, err := claude.BodySettings(spec, claude.Matcher{})
	return err
}

// Unlisted implements core.SessionKind.
func (*Kind) Unlisted(args, granted []string, isNew bool) string {
	return claude.Unlisted(args, granted, isNew)
}

// Restrictions implements core.SessionKind.
func (*Kind) Restrictions(creator core.Spec, args []string) []string {
	return claude.Restrictions(creator, args)
}

// LostLimit implements core.SessionKind.
func (*Kind) LostLimit(a core.Agent, folder string) string { return claude.LostLimit(a, folder) }

// BypassAllowed implements core.SessionKind.
func (*Kind) BypassAllowed(a core.Agent) bool { return claude.BypassAllowed(a) }

// NoHooks implements core.SessionKind.
func (*Kind) NoHooks(a core.Agent) string { return claude.NoHooks(a) }

// Needs implements core.SessionKind.
func (*Kind) Needs(a core.Agent) core.Needs { return claude.Needs(a) }

// Advice implements core.SessionKind.
func (*Kind) Advice(secrets []string) []string {
	if !slices.Contains(secrets, "ANTHROPIC_API_KEY") {
		return nil
	}
	return []string{"An API key means metered billing and no Remote Control. To use your login instead, install again with: --unset-env ANTHROPIC_API_KEY"}
}
