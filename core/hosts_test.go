package core

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSplitHost(t *testing.T) {
	for ref, want := range map[string][2]string{
		"max": {"", "max"}, "far:max": {"far", "max"}, "me@far.example:~/a:b": {"me@far.example", "~/a:b"},
		"/srv/a:b": {"", "/srv/a:b"}, "-oX:max": {"", "-oX:max"},
	} {
		if host, rest := SplitHost(ref); [2]string{host, rest} != want {
			t.Errorf("%s: got %q %q", ref, host, rest)
		}
	}
}

func TestEachMachineIsShownOnce(t *testing.T) {
	host := func(name, machine string) HostState {
		return HostState{Name: name, Machine: machine}.Heard(Snapshot{Agents: []AgentView{{Name: "max", State: Idle}, {Name: "a:b"}}})
	}
	s := Snapshot{}.With("me", []HostState{host("old", "1").Lost("timed out"), host("far", "1"), host("self", "me"), host("off", "2").Lost("timed out")})
	var got []string
	for _, v := range s.Agents {
		got = append(got, fmt.Sprint(v.Name, " ", v.State))
	}
	if fmt.Sprint(got, s.Problems()) != "[far:max idle off:max unknown] [far: the guard is not running, so nothing is brought back. Start it with: waterbear host add far off: timed out]" {
		t.Errorf("got %q, %q", got, s.Problems())
	}
}

func TestLinkFaults(t *testing.T) {
	for said, want := range map[string]struct {
		words string
		retry time.Duration
	}{
		"ssh: connect to host far port 22: Connection refused": {"Connection refused", 4 * time.Second},
		"me@far: Permission denied (publickey).":               {"ssh-add", time.Hour},
		"Host key verification failed.":                        {"host add far", time.Hour},
		`waterbear: there is no command "_serve"`:              {"Upgrade waterbear on far", time.Hour},
	} {
		if f := FaultOf("far", said, 255); !strings.Contains(f.Error(), want.words) || f.Retry(3) != want.retry {
			t.Errorf("%s: got %v, %v", said, f, f.Retry(3))
		}
	}
}

func TestNoBodyStartsDuringAMove(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		move Move
		want State
	}{
		{Move{Phase: MoveLeaving, Since: now}, Waiting}, {Move{Phase: MoveLeaving, Since: now.Add(-time.Hour)}, Broken},
		{Move{Phase: MoveHanded, Since: now}, Waiting}, {Move{Phase: MoveDone}, Broken},
	} {
		a := Agent{Want: WantRunning, Move: c.move}
		if step := Plan(a, Observation{Now: now}); step.Do != Hold || step.State != c.want {
			t.Errorf("%s: got %+v", c.move.Phase, step)
		}
		a.Stay()
		if starts := Plan(a, Observation{Now: now, Holders: Fact[[]Session]{Known: true}}).Do == StartBody; starts == c.move.Gone() {
			t.Errorf("%s, called off: starts is %t", c.move.Phase, starts)
		}
	}
}

func TestMayArrive(t *testing.T) {
	const id = "11111111-1111-4111-8111-111111111111"
	for name, c := range map[string]struct {
		there Agent
		ok    bool
	}{
		"a stranger":             {Agent{Name: "other", Want: WantRunning}, true},
		"its namesake":           {Agent{Name: "max", Want: WantRunning}, false},
		"an uninstalled one":     {Agent{Name: "max", Want: WantUninstalled}, false},
		"its conversation's own": {Agent{Name: "other", Want: WantRunning, Pin: Pin{ID: id}}, false},
		"what it left behind":    {Agent{Name: "max", Want: WantUninstalled, Move: Move{Phase: MoveDone}}, true},
	} {
		if err := (Records{Agents: []Agent{c.there}}).MayArrive(Cargo{Name: "max", Pin: Pin{ID: id}}); c.ok != (err == nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
