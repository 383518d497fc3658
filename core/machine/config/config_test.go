package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"waterbear/core/machine/home"
)

func save(t *testing.T, h home.Home, text string) (Config, error) {
	t.Helper()
	if err := home.WriteQuickly(h.Config, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return Adopt(h)
}

func scratch(t *testing.T) home.Home {
	dir := t.TempDir()
	return home.Home{User: "/home/u", State: dir, Config: filepath.Join(dir, "config.toml")}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "service = \"systemd\"\n[journal]\nfolder = \"~/メモ\"\n"
	h := scratch(t)
	want, err := save(t, h, clean)
	if err != nil || want.Journal.Folder != "/home/u/メモ" || !want.Backup.Enabled {
		t.Fatalf("got %+v, %v", want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), wide, strings.TrimSpace(clean), strings.Replace(clean, "systemd", "Systemd", 1)} {
		if got, err := save(t, h, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAMistakeNamesItsLineAndKeepsTheLastGoodSettings(t *testing.T) {
	h := scratch(t)
	_, _ = save(t, h, "nudge_after_limit = true")
	for text, want := range map[string]string{
		"\nservce = 1":                             `line 2: there is no setting "servce"`,
		"\nservice = \"cron\"":                     `line 2: "cron" is not one of`,
		"[notify]\ncommand = \"ntfy pub\"":         "line 2: the value must be a list",
		"[notify]\ndesktop = \"no\"":               "line 2: the value must be true or false",
		"[budget.agents]\nmax = -5":                "line 2: ",
		"[journal]\nfolder = “notes”":              "line 2: ",
		"[journal]\nfolder = \"a\"\nfolder = \"\"": "line 3: ",
		"\n[kinds.x]\nprogram = \"x\"\nidle = '('": "line 4: ",
		"\n[kinds.x]\nidle = 'a'":                  "line 2: kind x needs a program",
		strings.Repeat("#", home.MaxTextFile+1):    "limit",
	} {
		if c, err := save(t, h, text); !strings.Contains(fmt.Sprint(err), want) || !c.Nudge {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
