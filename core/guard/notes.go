package guard

import (
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/journal"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// writeNotes covers bodies that were killed or never end, for which no hook marks the close.
func (c *chores) writeNotes() {
	g := c.g
	j := journal.Journal{Journal: g.Config().Journal, Home: g.Home, Env: g.Options.Env}
	if j.Folder == "" {
		g.board.setProblem("journal", "")
		return
	}
	var paths []string
	stamps := map[string]string{}
	for _, a := range g.records().Installed() {
		for _, pin := range append(slices.Clone(a.Earlier[max(len(a.Earlier)-1, 0):]), a.Pin) {
			if !pin.Spoken || a.Spec.Kind != core.KindClaude || pin.ID == a.Pin.ID && a.Run.Turn.Open && time.Since(a.Run.Turn.Began) < time.Hour {
				continue
			}
			path, _ := claude.TranscriptOf(a, pin)
			stamps[path] = j.Folder + home.Stamp(path)
			if stamps[path] != c.noted[path] {
				paths = append(paths, path)
			}
		}
	}
	c.noted = stamps
	if len(paths) > 0 {
		_, err := j.Write(g.ctx, paths...)
		g.board.setProblem("journal", describe("Journal: ", err))
		if err != nil {
			c.noted = nil
		}
	}
}
