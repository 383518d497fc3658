package chores

import (
	"context"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/journal"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// writeNotes covers bodies that were killed or never end, for which no hook marks the close.
func (c *Chores) writeNotes(ctx context.Context) {
	j := journal.Journal{Journal: c.Config().Journal, Home: c.Home, Env: c.Env}
	if j.Folder == "" {
		c.Board.SetProblem("journal", "")
		return
	}
	var paths []string
	stamps := map[string]string{}
	for _, a := range c.Records().Installed() {
		for _, pin := range append(slices.Clone(a.Earlier[max(len(a.Earlier)-1, 0):]), a.Pin) {
			inTurn := pin.ID == a.Pin.ID && a.Run.Turn.Open() && time.Since(a.Run.Turn.Began) < time.Hour
			if !pin.Spoken || a.Spec.Kind != core.KindClaude || inTurn {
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
		_, err := j.Write(ctx, paths...)
		c.Board.SetProblem("journal", core.Describe("Journal: ", err))
		if err != nil {
			c.noted = nil
		}
	}
}
