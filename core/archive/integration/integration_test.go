package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func linked(t *testing.T, text string) (Settings, func() string) {
	dir := t.TempDir()
	s := Settings{Path: filepath.Join(dir, "settings.json"), Self: "/it's/waterbear"}
	target := filepath.Join(dir, "dotfiles.json")
	if os.WriteFile(target, []byte(text), 0o600) != nil || os.Symlink(target, s.Path) != nil {
		t.Fatal("the settings cannot be written")
	}
	return s, func() string { text, _ := os.ReadFile(target); return string(text) }
}

func TestInstallAndUninstallLeaveTheFileAsItWas(t *testing.T) {
	for _, text := range []string{
		"\ufeff{\n  \"z\": 1.0,\n  \"a\": \"<日本>\"\n}\n",
		"{\r\n\t\"hooks\": {\r\n\t\t\"SessionEnd\": [\r\n\t\t\t{\r\n\t\t\t\t\"hooks\": [\r\n\t\t\t\t\t{\r\n\t\t\t\t\t\t\"command\": \"mine\"\r\n\t\t\t\t\t}\r\n\t\t\t\t]\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}",
		`{"z":[1,  2],"hooks":{"Notification":[]}}`,
	} {
		s, read := linked(t, text)
		for _, want := range []bool{true, false} {
			if changed, err := s.Set(true); changed != want || err != nil || strings.Count(read(), Command) != 1 {
				t.Errorf("install: %t, %v:\n%s", changed, err, read())
			}
		}
		s.Self = "/moved/waterbear"
		if status, _ := s.Status(); status != Outdated {
			t.Errorf("got %s", status)
		}
		if _, err := s.Set(false); err != nil || read() != text {
			t.Errorf("uninstall: %v:\n%q\n%q", err, read(), text)
		}
	}
}

func TestAFileThatCannotBeParsedIsRefused(t *testing.T) {
	for _, text := range []string{"{\n// a comment\n}", "[]", `{"hooks":[]}`, `{"hooks":{"SessionEnd":{}}}`} {
		s, read := linked(t, text)
		if _, err := s.Set(true); err == nil || read() != text {
			t.Errorf("%s: got %v:\n%s", text, err, read())
		}
	}
}
