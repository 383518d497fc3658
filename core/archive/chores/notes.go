package chores

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/journal"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/home"
)

// noted is how a transcript stood when its note was last written.
type noted struct {
	stamp string
	// err is why that failed, and retry when it is tried again though nothing has changed.
	err   error
	retry time.Time
}

// noteRetry spares the user's quota, which a summary may use.
const noteRetry = 10 * time.Minute

// writeNotes covers bodies that were killed or never end, for which no hook marks the close.
func (c *Chores) writeNotes(ctx context.Context) {
	settings := c.Config().Journal
	now := map[string]noted{}
	var failure error
	for _, a := range c.Records().Installed() {
		if settings.Folder == "" || a.Spec.Kind != core.KindClaude {
			continue
		}
		// A summary's command gets the agent's own PATH and login.
		j := journal.Journal{Journal: settings, Home: c.Home, Env: a.Environ(home.Exists)}
		for _, pin := range append(slices.Clone(a.Earlier[max(len(a.Earlier)-1, 0):]), a.Pin) {
			if !pin.Spoken {
				continue
			}
			path, _ := claude.TranscriptOf(a, pin)
			now[path] = c.noted[path]
			if inTurn := pin.ID == a.Pin.ID && a.Run.Turn.Open() && time.Since(a.Run.Turn.Began) < time.Hour; !inTurn {
				now[path] = now[path].update(ctx, j, path)
			}
			failure = cmp.Or(failure, now[path].err)
		}
	}
	c.noted = now
	c.Board.SetProblem("journal", core.Describe("Journal: ", failure))
}

func (n noted) update(ctx context.Context, j journal.Journal, path string) noted {
	stamp := fmt.Sprint(j.Journal, home.Stamp(path))
	again := n.err != nil && time.Now().After(n.retry)
	if stamp == n.stamp && !again {
		return n
	}
	_, err := j.Write(ctx, path)
	return noted{stamp, err, time.Now().Add(noteRetry)}
}
