package core

import (
	"errors"
	"strings"
	"testing"
)

func TestWhichBuildReplacesTheGuard(t *testing.T) {
	for _, c := range []struct {
		name                   string
		build                  Build
		guard                  Text
		inPlace, changes, want bool
	}{
		{"the same file", Build{"1.0.0", "old"}, "1.0.0", true, true, false},
		{"after make install", Build{"dev-b", "new"}, "dev-a", true, false, true},
		{"a lower release, even in place", Build{"1.0.0", "new"}, "1.1.0", true, true, false},
		{"another development copy", Build{"dev-b", "new"}, "dev-a", false, true, false},
		{"a higher release elsewhere", Build{"1.10.0", "new"}, "1.9.0", false, true, true},
		{"which only reads", Build{"1.10.0", "new"}, "1.9.0", false, false, false},
	} {
		if got := c.build.Replaces(GuardView{Version: c.guard, Build: "old"}, c.inPlace, c.changes); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestWhichSideToUpgrade(t *testing.T) {
	for _, c := range []struct{ client, guard, want string }{
		{"1.0.0", "1.1.0", "upgrade this waterbear"},
		{"1.1.0", "1.0.0", "upgrade the guard's"},
		{"dev-a", "dev-b", "guard start"},
	} {
		if got := UpgradeAdvice(c.client, c.guard); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCheckTmux(t *testing.T) {
	for _, c := range []struct {
		program, server string
		silence         error
		want            Level
	}{
		{"3.1c", "", nil, Problem}, {"3.2a", "", nil, Fine}, {"3.7c", "", nil, Fine}, {"next-3.8", "next-3.8", nil, Fine}, {"master", "", nil, Fine},
		{"3.6a", "3.5a", nil, Problem}, {"3.7", "3.4", nil, Problem}, {"3.7c", "3.6a", nil, Note}, {"3.5a", "3.4", nil, Note},
		{"3.3a", "", errors.New("server exited unexpectedly"), Problem},
	} {
		var f Findings
		CheckTmux(&f, c.program, c.server, c.silence)
		if f.List[0].Level != c.want {
			t.Errorf("%+v: got %+v", c, f.List)
		}
	}
}
