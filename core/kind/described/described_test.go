package described

import (
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/tmux"
)

func TestAResumeLeavesOutThePermissionFlags(t *testing.T) {
	for _, c := range []struct{ kind, args, want string }{
		{"codex", "--yolo -m gpt --sandbox=read-only -a never -c sandbox_mode=x -c model=y", "resume --no-daemon ID -m gpt -c model=y"},
		{"copilot", "--allow-all-tools --deny-tool shell", "--resume=ID --deny-tool shell"},
		{"gemini", "-y --approval-mode plan", "--resume ID --approval-mode plan"},
	} {
		a := core.Agent{Spec: core.Spec{Args: strings.Fields(c.args)}}
		args, _, err := New(Shipped()[c.kind]).Launch(a, core.Start{Resume: true, Conversation: "ID", WithoutFlags: true}, kind.Callbacks{})
		if got := strings.Join(args, " "); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestOurSettingsAreAddedToTheUsersOwn(t *testing.T) {
	const ours = `{"plugin":["ours"]}`
	for own, want := range map[string]string{
		"":                                ours,
		`{"permission":{"bash":"ask"}}`:   `{"permission":{"bash":"ask"},"plugin":["ours"]}`,
		`{"plugin":["mine",], /* why */}`: `{"plugin":["mine","ours"]}`,
		`{"permission":`:                  `{"permission":`,
	} {
		if got := strings.ReplaceAll(addedTo(own, ours), " ", ""); got != want {
			t.Errorf("%s: got %s", own, got)
		}
	}
}

func TestABlankScreenHasNoStateWhateverItsTitle(t *testing.T) {
	gemini := New(Shipped()["gemini"])
	for text, want := range map[string]core.State{"\n\n": "", "> Type your message": core.Idle} {
		if got := gemini.Screen(tmux.Screen{Title: "◇ Ready", Text: text}).State; got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
