package main

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/e2e/rig"
)

// shot is a picture of the dashboard.
type shot struct {
	file, size, keys string
	light            bool
}

// palette is a terminal's own colours.
type palette struct{ background, foreground string }

func (s shot) take(r *rig.Rig) error {
	colours := palette{"#161922", "#dde2ee"}
	if s.light {
		colours = palette{"#ffffff", "#1f2328"}
	}
	r.Run("waterbear", "wait", "worker", "--until", string(core.CrashLoop), "--timeout", "1m")
	tmux := func(args ...string) string {
		return r.Run(append([]string{"tmux", "-u", "-L", "picture"}, args...)...).Out
	}
	// tmux answers the dashboard's question about the background from the window's style.
	width, height, _ := strings.Cut(s.size, "x")
	tmux("new-session", "-d", "-x", width, "-y", height, "sh", ";", "set", "window-style", "bg="+colours.background, ";",
		"respawn-pane", "-k", "env", "-u", "TMUX", "TERM=xterm-direct", "COLORTERM=truecolor", r.Bin("waterbear"))
	for deadline := time.Now().Add(time.Minute); !strings.Contains(tmux("capture-pane", "-p"), "esc to cancel"); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("the dashboard did not appear")
		}
	}
	tmux(append([]string{"send-keys"}, strings.Fields(s.keys)...)...)
	time.Sleep(time.Second) // what the keys open has no one sign of being drawn
	// The throw-away home's name would change the picture at every run.
	home := regexp.MustCompile(regexp.QuoteMeta(r.Home) + `(\S*)`)
	screen := home.ReplaceAllString(tmux("capture-pane", "-pe"), "~$1"+strings.Repeat(" ", len(r.Home)-1))
	return os.WriteFile(s.file, []byte(svg(screen, colours)), 0o644)
}
