package guard

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"

	"waterbear/core"
	"waterbear/core/archive/backup"
	"waterbear/core/machine/home"
	"waterbear/transcript"
)

// restoreTranscript puts back what a transcript has lost. A running body recreates a deleted
// one with only its newest rows, and would resume from that without a word.
func (k *keeper) restoreTranscript() error {
	path, _ := k.ob.Transcript()
	replaced, err := k.copies.Restore(path, backup.CopyPath(k.g.Store, k.id, k.agent.Pin.ID), k.g.Now())
	k.ob.Restored(err)
	if err != nil {
		return err
	}
	k.agent.Run.Sync = core.Sync{}
	if replaced == "" {
		k.note("the transcript was missing, and was restored from waterbear's copy")
	} else {
		k.note("the transcript had lost turns, and was merged with waterbear's copy; what it held before is in " + replaced)
	}
	return nil
}

// recoverTranscript is `restore` for one agent. A file is not swapped under a running body, which
// still remembers everything: it is restarted once idle, and the launch does the rest.
func (k *keeper) recoverTranscript(order) ([]string, bool, error) {
	a := k.agent
	if a.Run.Body.Exists() {
		return []string{a.Name + "'s transcript is put back as it restarts."}, true, k.edit(func(a *core.Agent) {
			a.Todo.Restart.Why = "its transcript is being restored"
		})
	}
	if path, _ := k.ob.Transcript(); !backup.Lacks(path, backup.CopyPath(k.g.Store, k.id, a.Pin.ID)) {
		return []string{"The transcript of " + a.Name + " is whole."}, false, nil
	}
	return []string{"Restored the transcript of " + a.Name + "."}, false, k.restoreTranscript()
}

// saveBranches writes out both sides of a divergence: which one a resume will see is not certain.
func (k *keeper) saveBranches() {
	a := &k.agent
	pair := [2]string{a.Run.Sync.Own, a.Run.Sync.Foreign}
	path, size := k.ob.Transcript()
	key := fmt.Sprint(pair, size)
	if key == k.branched {
		return
	}
	file, err := writeBranches(path, pair, k.g.Store.Files(k.id, "diverged"))
	if err != nil {
		slog.Warn("diverged turns were not saved", "agent", a.Name, "err", err)
		return
	}
	k.branched = key
	if a.Todo.Branches != file {
		a.Todo.Branches = file
		text := "diverged: the body and another process both added turns. Both branches are saved in " + file
		k.note(text)
		k.g.alert(core.Event{Agent: core.Text(a.Name), Text: core.Text(text)})
	}
}

func writeBranches(path string, prompts [2]string, dir string) (string, error) {
	f, err := transcript.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	parting, err := f.Part(prompts[0], prompts[1])
	if err != nil {
		return "", err
	}
	own, other, err := f.Branches(parting)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# Conversation %s went on in two places\n", transcript.ID(path))
	for i, branch := range [][]transcript.Message{other, own} {
		fmt.Fprintf(&text, "\n## %s\n", []string{"In the other window", "In the agent's own body"}[i])
		for _, m := range branch {
			fmt.Fprintf(&text, "\n### %s, %s\n\n%s\n", m.From, core.Stamp(m.Time), core.Clean(m.Text))
		}
	}
	file := filepath.Join(dir, fmt.Sprintf("%s-%d.md", transcript.ID(path), parting.Start))
	return file, home.Refresh(file, []byte(text.String()))
}
