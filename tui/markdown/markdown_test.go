package markdown

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"waterbear/core"
	"waterbear/tui/look"
)

func TestLines(t *testing.T) {
	for source, want := range map[string]string{
		"# Plan\n\nDo **this** and `a\\*b`, 2\\*3":        "Plan||Do this and a\\*b,|2*3",
		"3. one two three four five\n   - inner\n4. next": "3. one two three|   four five|   • inner|4. next",
		"```sh\ngit push  origin main --force\n```":       "│ git push  origin m|│ ain --force",
		"a | b\n--|--\n1 | 2":                             "a  b|1  2",
		"a | b\n--|--\nmuch too wide | for one line":      "a: much too wide|b: for one line|",
		"Vec<T> [it](u)\n\n<div>\nkept\n</div>":           "Vec<T> it (u)||<div>|kept|</div>",
		"So:\n| a | b |\n|:-|-:|\n| `\\|` | - |\n| 1 |":   "So:|a  b||  -|1",
		"> said\x1b[2J": "▎ said",
	} {
		if got := ansi.Strip(strings.Join(Lines(look.For(true), source, 20), "|")); got != want {
			t.Errorf("%q: got %q", source, got)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# a\n- b\n\n  > c\n\n| d | e |\n|---|---|\n| **f** | [g](h) |\n\n```\ni\n```\n<j>&#27;")
	f.Fuzz(func(t *testing.T, source string) {
		for _, line := range Lines(look.For(true), source, 20) {
			if plain := ansi.Strip(line); core.Clean(plain) != plain {
				t.Errorf("%q could drive a terminal", line)
			}
		}
	})
}
