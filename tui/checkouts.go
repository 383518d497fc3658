package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"waterbear/core"
)

// checkouts knows the git state of the agents' folders. It asks anew when an agent there has
// done something, or a person looks, and never by the clock.
type checkouts struct {
	*app
	folders map[string]*checkout
}

type checkout struct {
	core.Checkout
	// doing is what the folder's agents were at when it was asked for, at asked.
	doing string
	asked time.Time
	// counts goes up with each new count, after which a diff is out of date.
	counts int
	stop   context.CancelFunc
}

type checkoutMsg struct {
	to   *checkout
	now  core.Checkout
	more tea.Cmd
}

func (c *checkouts) of(folder string) checkout {
	if known := c.folders[folder]; known != nil {
		return *known
	}
	return checkout{}
}

func (c *checkouts) follow(agents []core.AgentView) tea.Cmd {
	doing := map[string][]string{}
	for _, v := range agents {
		doing[v.Dir] = append(doing[v.Dir], fmt.Sprint(v.Name, v.State == core.Working, v.Answers, v.Detail))
	}
	for folder, known := range c.folders {
		if doing[folder] == nil {
			known.stop()
			delete(c.folders, folder)
		}
	}
	var cmds []tea.Cmd
	for folder, each := range doing {
		slices.Sort(each)
		if now := strings.Join(each, "\n"); folder != "" && now != c.of(folder).doing {
			cmds = append(cmds, c.ask(folder))
			c.folders[folder].doing = now
		}
	}
	return tea.Batch(cmds...)
}

// refresh catches the edits that a person has made elsewhere.
func (c *checkouts) refresh(folder string) tea.Cmd {
	const recent = 2 * time.Second
	if known := c.folders[folder]; known != nil && c.now().Sub(known.asked) > recent {
		return c.ask(folder)
	}
	return nil
}

func (c *checkouts) ask(folder string) tea.Cmd {
	if folder == "" {
		return nil
	}
	known := cmp.Or(c.folders[folder], &checkout{stop: func() {}})
	c.folders[folder] = known
	known.stop()
	ctx, stop := context.WithCancel(c.ctx)
	known.stop = stop
	known.asked = c.now()
	states := make(latest[checkoutMsg], 1)
	return func() tea.Msg {
		go func() {
			_ = c.core.Checkout(ctx, folder, func(now core.Checkout) { states.put(checkoutMsg{known, now, states.next(ctx)}) }) // most folders are in no repository
		}()
		return states.next(ctx)()
	}
}

func (msg checkoutMsg) note() tea.Cmd {
	known := msg.to
	now := msg.now
	if now.Files == core.Uncounted {
		now.Files = known.Files
		now.Added = known.Added
		now.Removed = known.Removed
	} else {
		known.counts++
	}
	known.Checkout = now
	return msg.more
}

// counted writes numbers of lines that were added and removed.
func (a *app) counted(added, removed int) string {
	return a.Good("+"+core.Compact(int64(added))) + " " + a.Bad("−"+core.Compact(int64(removed)))
}
