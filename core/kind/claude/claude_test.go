package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/kind/screen"
)

func TestProjectName(t *testing.T) {
	for folder, want := range map[string]string{"/a.b_c d": "-a-b-c-d", "/日本語": "----", "/e😀x": "-e--x"} {
		if got := ProjectName(folder); got != want {
			t.Errorf("%s: got %s, want %s", folder, got, want)
		}
	}
	long := strings.Repeat("a", 200)
	a := ProjectName(long + "x")
	b := ProjectName(long + "y")
	if a == b || !strings.HasPrefix(a, long+"-") {
		t.Errorf("long names: %s and %s", a, b)
	}
}

func TestSortReplaysOnlyWhatIsSafe(t *testing.T) {
	for line, want := range map[string]string{
		"--model opus --add-dir a b --verbose":         "[--model opus --add-dir a b --verbose]   false",
		"--permission-mode=default -n Max":             "[] manual Max false",
		"--dangerously-skip-permissions":               "[--allow-dangerously-skip-permissions] bypassPermissions  false",
		"--resume id --fork-session --model=opus -c":   "[--model=opus]   true",
		"--verbose a-prompt":                           "[--verbose]   true",
		"-w tree --remote-control Title -- the prompt": "[]  Title true",
		"-cp":                     "[]   true",
		"--permission-mode nope":  "[]   true",
		"--model":                 "[]   true",
		"--from-the-future value": "[--from-the-future value]   false",
	} {
		r := Sort(strings.Fields(line))
		if got := fmt.Sprint(r.Args, " ", r.Mode, " ", r.Title, " ", r.Refusal != nil); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestSessionVariablesAreNeverInherited(t *testing.T) {
	for name := range strings.FieldsSeq(`CLAUDECODE CLAUDE_PID CLAUDE_CODE_SESSION_ID CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_MESSAGING_TOKEN
		CLAUDE_EFFORT CLAUDE_CODE_SKIP_PROMPT_HISTORY CLAUDE_CODE_RESUME_INTERRUPTED_TURN CLAUDE_RC_NAME`) {
		if Configures(name) {
			t.Errorf("%s would be inherited", name)
		}
	}
}

const rule = "────────────"

func boxed(typed, below string) string {
	return "● hello\n" + rule + "\n❯\u00a0" + typed + "\n" + rule + "\n  " + below + "\n"
}

func TestReadScreen(t *testing.T) {
	for _, c := range []struct {
		name, text string
		composer   core.Composer
		mode       core.Mode
	}{
		{"empty", boxed("\x1b[7m \x1b[0m", "⏸ manual mode on"), core.EmptyComposer, core.ModeManual},
		{"ghost text", boxed("\x1b[7mr\x1b[0;2mun the tests\x1b[0m", "⏵⏵ auto mode on"), core.EmptyComposer, core.ModeAuto},
		{"a draft under the cursor", boxed("\x1b[7mr\x1b[0m", ""), core.Draft, ""},
		{"a draft in a colour whose number is 2", boxed("\x1b[38;5;2mhello", ""), core.Draft, ""},
		{"a draft that starts with a blank line", boxed("\n  more", ""), core.Draft, ""},
		{"a status line that names a mode", boxed("", "⏵⏵ auto mode on\n  ⏸ plan mode on"), core.EmptyComposer, core.ModePlan},
		{"an answer that names a mode", "⏵⏵ bypass permissions on\n" + boxed("", ""), core.EmptyComposer, ""},
		{"a title that fills the rule", " nightly dependency upgrade… ─\n❯\u00a0\n" + rule + "\n  ⏸ plan", core.EmptyComposer, core.ModePlan},
		{"a pane too low for the upper rule", "❯\u00a0hi\n" + rule + "\n  -- INSERT -- ⏵⏵ auto mode on", core.Draft, core.ModeAuto},
		{"a terminal without Unicode", rule + "\n>\u00a0\n" + rule, core.EmptyComposer, ""},
		{"shell mode", rule + "\n!\u00a0\n" + rule + "\n  ! for shell mode", core.Draft, ""},
		{"a draft that has scrolled", "─── ↑ 14 more ───\n  l7\n" + rule, core.Draft, ""},
		{"a subagent's description", boxed("", "◯ general-purpose  ⏵⏵ auto mode on"), core.EmptyComposer, ""},
		{"a screen reader", "accept edits on (shift+tab to cycle)\n max\n$\n[accept edits on]", core.EmptyComposer, core.ModeAcceptEdits},
		{"a dollar in an answer", "claude: type\n$\nDo you want to proceed?", core.NoComposer, ""},
		{"a dialog", rule + "\n Bash command\n ❯ 1. Yes\n   2. No\n" + rule, core.NoComposer, ""},
	} {
		if s := ReadScreen(c.text); s.Composer != c.composer || s.Mode != c.mode {
			t.Errorf("%s: got composer %d and mode %q", c.name, s.Composer, s.Mode)
		}
	}
}

func TestDialogIDCoversTheQuestionButNotTheCursor(t *testing.T) {
	read := func(command, choices string) core.Dialog {
		d, _ := ReadDialog("old text\n"+rule+"\n Bash command\n "+command+"\n"+choices, "salt")
		return d
	}
	d := read("ls", " ❯ 1. Yes\n   2. No\n")
	if !slices.Equal(d.Choices, []string{"Yes", "No"}) || d.Text != "Bash command\n ls" {
		t.Errorf("got %+v", d)
	}
	if read("ls", "   1. Yes\n ❯ 2. No\n").ID != d.ID || read("rm", " ❯ 1. Yes\n   2. No\n").ID == d.ID {
		t.Error("the id does not follow the question alone")
	}
	if got := read("ls", " ❯ 1. Yes, in\n      /proj\n   2. No\n   3. Type something else\n\n esc").Choices; !slices.Equal(got, []string{"Yes, in\n/proj", "No"}) {
		t.Errorf("got %q", got)
	}
	if got := read("ls", " ❯ 1. Yes, and \x1b[7m \x1b[0m\n   2. No\n"); got.ID != "" {
		t.Errorf("a dialog whose text field has the cursor can be answered: %+v", got)
	}
	if _, ok := ReadDialog("its top has gone\n ❯ 1. Yes\n   2. No\n", ""); ok {
		t.Error("a dialog that cannot be shown in full can be answered")
	}
}

// `make fixtures` records these from the pinned Claude Code.
func TestRecordedScreens(t *testing.T) {
	type reading struct {
		composer         core.Composer
		mode             core.Mode
		draft            string
		stashed, startUp bool
		choices          int
	}
	for name, want := range map[string]reading{
		"empty-manual":      {composer: core.EmptyComposer, mode: core.ModeManual},
		"empty-acceptEdits": {composer: core.EmptyComposer, mode: core.ModeAcceptEdits},
		"empty-plan":        {composer: core.EmptyComposer, mode: core.ModePlan},
		"working":           {composer: core.EmptyComposer, mode: core.ModeManual},
		"draft-typed":       {composer: core.Draft, mode: core.ModeManual, draft: "half a thought"},
		"stashed":           {composer: core.EmptyComposer, mode: core.ModeManual, stashed: true},
		"dialog-permission": {choices: 4},
		"dialog-question":   {choices: 2},
		"covered":           {},
		"start-up":          {startUp: true},
	} {
		text, err := os.ReadFile(filepath.Join("testdata", "screens", name+".ansi"))
		if err != nil {
			t.Fatal(err)
		}
		s := ReadScreen(string(text))
		got := reading{composer: s.Composer, mode: s.Mode, draft: strings.TrimSpace(s.Draft.Text), stashed: s.Stashed}
		if strings.HasPrefix(name, "dialog") {
			d, _ := ReadDialog(string(text), "")
			got.choices = len(d.Choices)
		} else {
			got.startUp = s.Dialog != ""
		}
		if got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add(boxed("\x1b[7mr\x1b[0;2mun", "⏸ manual mode on"))
	f.Add(rule + "\n ❯ 1. Yes\n 2. No\x1b]52;c;eA==\x07\x1b[38;5m\x1b[2J\u009b")
	f.Fuzz(func(t *testing.T, text string) {
		d, _ := ReadDialog(text, "")
		for _, shown := range []string{ReadScreen(text).Text, d.Text} {
			if core.Clean(shown) != shown {
				t.Errorf("not plain: %q", shown)
			}
		}
		for _, piece := range strings.Split(screen.Parse(text).Styled(), "\x1b")[1:] {
			if !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(piece, "["), "0123456789;:"), "m") || core.Clean(piece) != piece {
				t.Errorf("more than a colour: %q", piece)
			}
		}
	})
}

func TestTheKeyThatSubmits(t *testing.T) {
	for bindings, want := range map[string]string{
		``: "\r", `"enter":null`: "\r",
		`"Return":"chat:newline","meta+enter":"chat:submit"`:   "\x1b[13;3u",
		`"enter":"chat:newline","ctrl+k ctrl+s":"chat:submit"`: "\x1b[107;5u\x1b[115;5u",
		`"enter":"chat:newline","ctrl+j":"chat:submit"`:        "\x1b[120;5u\r",
		`"enter":"chat:newline","ctrl+x enter":null`:           "",
	} {
		if got := composerKeys([]byte(`{"bindings":[{"context":"Chat","bindings":{` + bindings + `}}]}`)).Submit; got != want {
			t.Errorf("%s: got %q", bindings, got)
		}
	}
}

func TestADimSignIsStillTheComposers(t *testing.T) {
	for line, want := range map[string]core.Composer{
		"\x1b[2m❯\u00a0\x1b[0m": core.EmptyComposer, "\x1b[2m❯\x1b[0m\u00a0": core.EmptyComposer, "\x1b[2m❯\u00a0Try this\x1b[0m": core.EmptyComposer,
		"\x1b[2m❯\u00a0\x1b[0mtyped": core.Draft, "❯\u00a0❯": core.Draft,
	} {
		if s := ReadScreen("────\n" + line + "\n────\n  ⏸ plan mode on"); s.Composer != want || s.Mode != core.ModePlan {
			t.Errorf("%q: got %+v", line, s)
		}
	}
}
