package core

import "testing"

func TestBeingAPersonTakesProof(t *testing.T) {
	body := Process{PID: 7}
	agent := Agent{ID: "id", Name: "max", Run: Run{Body: Body{Phase: PhaseRunning, Process: body}}}
	env := func(pairs ...string) Env { return ParseEnv(pairs) }
	for name, c := range map[string]struct {
		change func(*CallerFacts)
		person bool
		agent  string
	}{
		"a shell":                              {func(*CallerFacts) {}, true, ""},
		"nothing is known":                     {func(f *CallerFacts) { *f = CallerFacts{} }, false, ""},
		"it has exited":                        {func(f *CallerFacts) { f.Env.Known = false }, false, ""},
		"an ancestor has exited":               {func(f *CallerFacts) { f.Complete = false }, false, ""},
		"an ancestor's session cannot be read": {func(f *CallerFacts) { f.Session.Known = false }, false, ""},
		"under a body":                         {func(f *CallerFacts) { f.Processes = append(f.Processes, body) }, false, "id"},
		"detached from one":                    {func(f *CallerFacts) { f.Env.Value = env("WATERBEAR_AGENT=id") }, false, "id"},
		"from one that is forgotten":           {func(f *CallerFacts) { f.Env.Value = env("WATERBEAR_AGENT=gone") }, false, ""},
		"env -i, under a detached script":      {func(f *CallerFacts) { f.Above = []Env{env("WATERBEAR_AGENT=id")} }, false, "id"},
		"detached, and with env -i":            {func(f *CallerFacts) { f.Marked = true }, false, ""},
		"under another home's agent":           {func(f *CallerFacts) { f.Above = []Env{env("WATERBEAR_AGENT=x", "HOME=/other")} }, true, ""},
		"under a session":                      {func(f *CallerFacts) { f.Session.Value.Process.PID = 9 }, false, ""},
		"detached from a session":              {func(f *CallerFacts) { f.Env.Value = env("CLAUDECODE=1") }, false, ""},
		"a terminal that a session opened":     {func(f *CallerFacts) { f.Env.Value = env("CLAUDECODE=1"); f.Terminal = true }, true, ""},
		"for an agent on another machine":      {func(f *CallerFacts) { f.Env.Value = env(CallerVariable + "=auto") }, false, ""},
	} {
		f := CallerFacts{Processes: []Process{{PID: 99}}, Complete: true, Home: "/home", Env: KnownAt(Env{}, epoch), Session: KnownAt(Session{}, epoch)}
		c.change(&f)
		if got := Identify(f, []Agent{agent}).Actor; got.Person != c.person || got.ID != c.agent || got.Person == (got.Why != "") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAHookIsTheSessionsOwn(t *testing.T) {
	const session = 7
	for name, c := range map[string]struct {
		above       []Ancestor
		alive, want bool
	}{
		"its child":                          {[]Ancestor{{PID: session}}, true, true},
		"through a shell prefix":             {[]Ancestor{{PID: 8}, {PID: session}, {PID: 2, ToolShell: true}}, true, true},
		"one of its commands":                {[]Ancestor{{PID: 8, ToolShell: true}, {PID: session}}, true, false},
		"a command that names its own shell": {[]Ancestor{{PID: session, ToolShell: true}}, true, false},
		"a detached command":                 {nil, true, false},
		"the last hook of a dead session":    {nil, false, true},
	} {
		if RunBySession(c.above, session, c.alive) != c.want {
			t.Error(name)
		}
	}
}

func TestAnotherMachinesBodyIsNotTakenForDead(t *testing.T) {
	here := MachineName{ID: "1", Host: "first"}
	for _, c := range []struct {
		there        MachineName
		locked, want bool
	}{
		{here, false, false},
		{here, true, true},
		{MachineName{}, false, false},
		{MachineName{ID: "1", Host: "renamed"}, false, false},
		{MachineName{ID: "2", Host: "first"}, false, false},
		{MachineName{ID: "2", Host: "second"}, false, true},
	} {
		if why := Elsewhere(Agent{Run: Run{Body: Body{Machine: c.there}}}, here, c.locked); (why != "") != c.want {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}
