package board

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"waterbear/core"
	"waterbear/core/api"
)

func TestASlowFollowerGetsTheLatestAndHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(time.Now, func(core.Event) {})
		b.Put(core.AgentView{Name: "gone"})
		var updates []api.Update
		go func() {
			_ = b.Follow(t.Context(), "", func(u api.Update) bool {
				updates = append(updates, u)
				time.Sleep(time.Second)
				return len(updates) < 2
			})
		}()
		synctest.Wait()
		for i := range 1000 {
			b.Put(core.AgentView{Name: "max", Restarts: i})
		}
		b.Remove("gone")
		time.Sleep(5 * time.Second)
		synctest.Wait()
		if len(updates) != 2 || len(updates[1].Changed) != 1 || updates[1].Changed[0].Restarts != 999 || fmt.Sprint(updates[1].Removed) != "[gone]" {
			t.Errorf("got %+v", updates)
		}
	})
}

func TestAWaitEndsWithItsAgentOrItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(time.Now, func(core.Event) {})
		b.Put(core.AgentView{Name: "max", State: core.Working})
		idle := func(v core.AgentView) bool { return v.State == core.Idle }
		if v, err := b.AwaitBriefly(t.Context(), "max", idle); !errors.Is(err, context.DeadlineExceeded) || v.State != core.Working {
			t.Errorf("got %s, %v", v.State, err)
		}
		time.AfterFunc(time.Hour, func() { b.Remove("max") })
		if _, err := b.Await(t.Context(), "max", idle); !errors.Is(err, core.ErrNoAgent) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAProblemIsToldOnce(t *testing.T) {
	told := 0
	b := New(time.Now, func(core.Event) { told++ })
	b.Problem("disk", "full")
	b.Problem("disk", "full")
	shown := b.Snapshot().Guard.Problems
	b.Problem("disk", "")
	if left := b.Snapshot().Guard.Problems; told != 1 || len(shown) != 1 || len(left) != 0 {
		t.Errorf("told %d times, shown %q, left %q", told, shown, left)
	}
}
