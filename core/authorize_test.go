package core

import "testing"

func TestAuthorize(t *testing.T) {
	manual := Actor{ID: "boss", Mode: ModeManual, Env: Env{{"OWN", "1"}}}
	bypassing := func(r *Request) { r.Target.Permission.Mode = ModeBypass }
	plain := func(r *Request) { r.Traits = Traits{Shell: true} }
	nothing := func(*Request) {}
	create := func(r *Request) { r.Target = Agent{} }
	set := func(name string) func(*Request) { return func(r *Request) { r.Next.Spec.Env = Env{{name, "1"}} } }
	grant := func(m Mode) func(*Request) { return func(r *Request) { r.Next.Permission.Next = m } }
	inMode := func(now, next Mode) func(*Request) {
		return func(r *Request) { r.Target.Permission = Permission{Mode: now, Next: next} }
	}
	otherKind := func(r *Request) { r.Traits = Traits{Resumes: true, Wakes: true} }
	doorbell := func(r *Request) { r.Next.Spec.Doorbell = "/bell" }
	guarded := func(r *Request) { r.Target.Run.Body.GuardSkills = []string{"careful"} }
	cautious := func(r *Request) { r.Target.Run.Caution.Why = CautionSkill }
	for name, c := range map[string]struct {
		actor          Actor
		act            Act
		target, change func(*Request)
		allowed        bool
	}{
		"an act that nobody listed":             {manual, Act(99), nothing, nothing, false},
		"a restart":                             {manual, ActEnd, nothing, nothing, true},
		"a restart that sheds a skill's hooks":  {manual, ActEnd, guarded, nothing, false},
		"the same by /exit":                     {manual, ActCommandSelf, guarded, func(r *Request) { r.Commands = []Command{{Ends: true}} }, false},
		"the same by an uninstall":              {manual, ActUninstall, guarded, func(r *Request) { r.Removal.Stop = true }, false},
		"the same by new arguments":             {manual, ActInstall, guarded, func(r *Request) { r.Next.Spec.Args = []string{"--verbose"} }, false},
		"a repair, which leaves those hooks":    {manual, ActInstall, guarded, nothing, true},
		"a message to one that awaits a check":  {Actor{Mode: ModeBypass}, ActRing, cautious, nothing, false},
		"a folder with fewer limits":            {manual, ActInstall, create, func(r *Request) { r.Escapes = "permissions.deny" }, false},
		"a doorbell that has text":              {manual, ActInstall, nothing, func(r *Request) { r.ReadsDoorbell = true }, false},
		"a message":                             {manual, ActSend, nothing, nothing, true},
		"a message to a shell":                  {manual, ActRing, plain, nothing, false},
		"a message to a bypassing agent":        {manual, ActSend, bypassing, nothing, false},
		"the same, from another":                {Actor{Mode: ModeBypass}, ActSend, bypassing, nothing, true},
		"the same, where it is accepted":        {manual, ActRing, bypassing, func(r *Request) { r.Inbound = InboundAccept }, true},
		"a ring where the inbox is held":        {manual, ActRing, nothing, func(r *Request) { r.Inbound = InboundHold }, false},
		"a shell command":                       {manual, ActSend, nothing, func(r *Request) { r.Commands = []Command{{Shell: true}} }, false},
		"a risky command to itself":             {manual, ActCommandSelf, nothing, func(r *Request) { r.Commands = []Command{{Risky: "/login"}} }, false},
		"a wake that reads a file":              {manual, ActInstall, nothing, func(r *Request) { r.Commands = []Command{{ReadsFile: true}} }, false},
		"a repair":                              {manual, ActInstall, bypassing, nothing, true},
		"a wider mode":                          {manual, ActInstall, nothing, func(r *Request) { r.Next.Permission.Next = ModeAuto }, false},
		"a narrower mode":                       {manual, ActInstall, bypassing, func(r *Request) { r.Next.Permission.Next = ModePlan }, true},
		"a widening flag":                       {manual, ActInstall, nothing, func(r *Request) { r.Unlisted = "--add-dir" }, false},
		"plan, from manual":                     {manual, ActInstall, inMode(ModeManual, ""), grant(ModePlan), false},
		"plan, from auto":                       {manual, ActInstall, inMode(ModeAuto, ""), grant(ModePlan), true},
		"plan, from auto and near bypass":       {manual, ActInstall, inMode(ModeAuto, ""), func(r *Request) { grant(ModePlan)(r); r.BypassInReach = true }, false},
		"a new agent in plan":                   {manual, ActInstall, create, grant(ModePlan), false},
		"the same, from an agent in plan":       {Actor{Mode: ModePlan}, ActInstall, create, grant(ModePlan), true},
		"lifting a narrowing that waits":        {Actor{Mode: ModeAuto}, ActInstall, inMode(ModeAuto, ModeManual), grant(ModeAuto), false},
		"another record's conversation":         {manual, ActInstall, create, func(r *Request) { r.FormerOwner = "old" }, false},
		"a message to a kind without modes":     {manual, ActSend, otherKind, nothing, false},
		"that, where it is accepted":            {manual, ActSend, otherKind, func(r *Request) { r.Inbound = InboundAccept }, true},
		"a new agent of such a kind":            {manual, ActInstall, create, func(r *Request) { otherKind(r); r.Next.Spec.Wake = "go" }, false},
		"an uninstall":                          {manual, ActUninstall, nothing, nothing, true},
		"an uninstall that forgets":             {manual, ActUninstall, nothing, func(r *Request) { r.Removal.Forget = true }, false},
		"an uninstall that spares a wider body": {manual, ActUninstall, inMode(ModeAuto, ModeManual), func(r *Request) { r.Target.Run.Body.Phase = PhaseRunning }, false},
		"a doorbell":                            {manual, ActInstall, nothing, doorbell, true},
		"a doorbell on a shell":                 {manual, ActInstall, plain, doorbell, false},
		"a doorbell on a bypassing agent":       {manual, ActInstall, bypassing, doorbell, false},
		"another's variable":                    {manual, ActInstall, nothing, set("OWN"), false},
		"a new agent with its own variable":     {manual, ActInstall, create, set("OWN"), true},
		"a new agent with another variable":     {manual, ActInstall, create, set("BASH_ENV"), false},
		"another program's command line":        {manual, ActInstall, plain, func(r *Request) { r.Next.Spec.Args = []string{"-c"} }, false},
		"dropping a variable of another one":    {manual, ActInstall, nothing, func(r *Request) { r.Target.Spec.Env = Env{{"A_KEY", "1"}} }, false},
	} {
		r := Request{Act: c.act, Traits: native, Target: Agent{ID: "helper", Spec: Spec{Kind: KindClaude}}}
		r.Next = r.Target
		c.target(&r)
		if r.Target.ID != "" {
			r.Next = r.Target
		}
		c.change(&r)
		if err := Authorize(c.actor, r); (err == nil) != c.allowed {
			t.Errorf("%s: got %v", name, err)
		}
		if err := Authorize(Actor{Person: true}, r); err != nil {
			t.Errorf("%s: a person was refused: %v", name, err)
		}
	}
}
