package store

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"waterbear/core"
	"waterbear/core/machine/home"
)

func TestATornHookStandsForALostOne(t *testing.T) {
	s := Store{State: t.TempDir()}
	for _, text := range []string{"", `{"event":"Sto`, "\x00\x00", "{}"} {
		path := filepath.Join(s.HookDir(), "token_1_2")
		if err := home.Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if h, found := ReadHook(path); !found || h.Event != core.HookLost || h.At.IsZero() {
			t.Errorf("%q: got %+v", text, h)
		}
	}
}

func TestArchivedPinsAreListedOnce(t *testing.T) {
	s := Store{State: t.TempDir()}
	pins := []core.Pin{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}}
	for _, batch := range [][]core.Pin{pins[:1], pins[1:2], pins[1:3]} { // the last repeats one that a killed guard had written
		if err := s.ArchivePins("id", batch); err != nil {
			t.Fatal(err)
		}
	}
	if got := s.AllPins(core.Agent{ID: "id", Earlier: pins[2:]}); !slices.Equal(got, pins) {
		t.Errorf("got %v", got)
	}
}

func TestABodyOnAnotherMachineIsSeenByItsLock(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets one process see its own lock")
	}
	s := Store{State: t.TempDir()}
	defer s.HoldBodyLock()()
	f, err := os.Open(s.bodyLock())
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	const setOwnLock = 37 // F_OFD_SETLK, which other systems do not name
	for _, at := range []int64{ownByte(), ownByte() + 1} {
		if err := unix.FcntlFlock(f.Fd(), setOwnLock, &unix.Flock_t{Type: unix.F_RDLCK, Start: at, Len: 1}); err != nil {
			t.Fatal(err)
		}
		if s.UsedElsewhere() != (at != ownByte()) {
			t.Errorf("a lock at %d, with ours at %d", at, ownByte())
		}
	}
}
