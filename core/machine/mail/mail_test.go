package mail

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core"
)

type door struct {
	*testing.T
	*Box
	bell string
}

func newDoor(t *testing.T, before string) *door {
	d := &door{T: t, bell: filepath.Join(t.TempDir(), "bell")}
	d.add(before)
	d.reopen()
	d.expect()
	return d
}

func (d *door) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *door) reopen() {
	box, err := Open(d.bell + ".box")
	d.check(err)
	d.Box = box
	d.Cleanup(box.Close)
}

func (d *door) add(text string) {
	f, err := os.OpenFile(d.bell, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	d.check(err)
	_, err = f.WriteString(text)
	d.check(err)
	d.check(f.Close())
}

func (d *door) expect(want ...string) {
	d.Helper()
	var got []string
	for d.check(d.Collect(d.bell)); len(d.Rings) > 0; d.check(d.Collect(d.bell)) {
		got = append(got, strings.TrimPrefix(d.Rings[0].Text, core.RingPrefix))
		d.check(d.Confirm())
	}
	if !slices.Equal(got, want) {
		d.Fatalf("got %.200q, want %.200q", got, want)
	}
}

func TestOnlyNewWholeLinesRing(t *testing.T) {
	d := newDoor(t, "old\n")
	d.add("\ufeffone\r\n\n \t\none\ntw")
	d.expect("one", "one")
	d.add("o \x1b[31m日本語\n")
	d.reopen()
	d.expect("two 日本語")
	d.add("caf\xe9\n")
	d.expect("caf\uFFFD [the doorbell file is not UTF-8, so some characters were lost]")
}

func TestTruncationAndRotationLoseNothing(t *testing.T) {
	d := newDoor(t, "old\n")
	d.add("queued\n")
	d.check(d.Collect(d.bell))
	d.check(os.WriteFile(d.bell, []byte("refilled past the old offset\n"), 0o600))
	d.expect("queued", "refilled past the old offset")

	d.add("just before\n")
	d.check(os.Rename(d.bell, d.bell+".1"))
	d.add("just after\n")
	d.expect("just before", "just after")
}

func TestAnEditorsSaveRepeatsNothing(t *testing.T) {
	d := newDoor(t, "old\n")
	d.check(os.WriteFile(d.bell+".new", []byte("old\nnew\n"), 0o600))
	d.check(os.Rename(d.bell+".new", d.bell))
	d.expect("new")
}

func TestOffsetAdvancesOnlyOnReceipt(t *testing.T) {
	d := newDoor(t, "old\n")
	d.add("new\n")
	d.check(d.Collect(d.bell))
	for _, want := range []string{"4", "8"} {
		if got, _ := os.ReadFile(OffsetFile(d.bell)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if len(d.Rings) > 0 {
			d.check(d.Confirm())
		}
	}
}

func TestALongLineIsCutBetweenCharactersAndSaysSo(t *testing.T) {
	d := newDoor(t, "")
	d.add(strings.Repeat("語", 100000) + "\nnext\n")
	d.check(d.Collect(d.bell))
	if text := d.Rings[0].Text; len(d.Rings) != 2 || len(text) > core.MaxText+100 || !strings.Contains(text, "語 [cut at 64 KB") {
		t.Errorf("got %d rings, the first ending %q", len(d.Rings), text[len(text)-80:])
	}
}

func TestAFullBoxLeavesLinesInTheFile(t *testing.T) {
	d := newDoor(t, "")
	d.add(strings.Repeat("x\n", MaxRings) + "last\n")
	d.check(d.Collect(d.bell))
	if d.Add("more", core.FromPerson) == nil {
		t.Error("there was room")
	}
	d.check(d.Confirm())
	d.check(d.Collect(d.bell))
	if d.Rings[MaxRings-1].Text != core.RingPrefix+"last" {
		t.Errorf("got %q", d.Rings[MaxRings-1].Text)
	}
}

func TestTheSameLineWrittenOverItselfRingsAgain(t *testing.T) {
	d := newDoor(t, "")
	for hour := range 3 {
		d.check(os.WriteFile(d.bell, []byte("ding\n"), 0o600))
		d.check(os.Chtimes(d.bell, time.Time{}, time.Now().Add(time.Duration(hour)*time.Hour)))
		d.expect("ding")
	}
}
