package layout

import (
	"fmt"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/tmux"
)

func TestPanesAreRememberedAsTheyAreLaidOut(t *testing.T) {
	const splits = "669d,160x48,0,0{80x48,0,0,1,79x48,81,0,0,80x12,4,2,2}<80x12,4,2,2>" // as tmux 3.7 has it after join-pane -b
	var listed []tmux.Pane
	for i, agent := range []string{"right", "left", "floating"} {
		listed = append(listed, tmux.Pane{ID: fmt.Sprint("%", i), Mark: core.Reservation(agent), Window: "@0", SessionID: "$0", Layout: splits})
	}
	l := Layout{}.next(core.Process{PID: 7}, listed, func(string) bool { return true })
	for agent, want := range map[string]string{"left": "0 of 2 in 0", "right": "1 of 2 in 0", "floating": "0 of 1 in -1"} {
		w := l.Seats[agent].Window
		if got := fmt.Sprintf("%d of %d in %d", w.index(agent), len(w.Panes), w.Index); got != want || strings.Contains(w.Splits, "<") {
			t.Errorf("%s is %s, split as %s", agent, got, w.Splits)
		}
	}
}
