package observe

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/kind"
	"waterbear/core/machine/home"
	"waterbear/core/machine/netprobe"
)

// account adds what is known of the agent's login and program.
func (ob *Observer) account(ctx context.Context, a core.Agent, sessions kind.Sessions, setup kind.Setup, o *core.Observation) {
	o.NoRemote = setup.NoRemote
	o.LoginName = setup.Refreshed
	o.BypassAllowed = setup.BypassAllowed
	o.Folders = setup.Folders
	o.Quota = ob.noteQuota(setup.Login, a.Run.Quota)
	o.NoFeature = o.NoRemote == "" && a.Run.Body.WasReady() && a.Run.Link.Up.Before(a.Run.Body.Started) && sessions.LacksRemote(a)
	signs := []time.Time{o.Tail.LoginAt, a.Run.Link.Up}
	if o.Answer.Event == core.HookStop {
		signs = append(signs, o.Answer.At)
	}
	if a.Run.Turn.Trouble.State == core.NeedsLogin {
		if info, err := os.Stat(sessions.LoginFile(a)); err == nil {
			o.LoginWritten = info.ModTime()
		}
	}
	var news bool
	o.Login, news = ob.noteLogin(setup.Login, slices.MaxFunc(signs, time.Time.Compare))
	if news && ob.LoginWorked != nil {
		ob.LoginWorked()
	}
	if stamp := home.Stamp(a.Spec.Program); o.Report.Version != "" && stamp != "" && stamp != a.Run.Body.Program {
		o.Installed = ob.Version(ctx, a.Spec.Program, a.Spec.Environ())
	}
}

func (ob *Observer) network(ctx context.Context, a core.Agent, setup kind.Setup, o *core.Observation) {
	address := cmp.Or(a.Spec.Network.URL, setup.Address)
	if ob.Net == nil || address == "" || a.Want != core.WantRunning {
		return
	}
	ask := ob.Net.Status
	if a.NeedsBody() {
		ask = ob.Net.Check
	}
	status := ask(ctx, netprobe.TargetOf(address, setup.Env, a.Spec.Network.Check()))
	o.Offline = !status.Down.IsZero()
	sleep := ob.lastSleep()
	o.Woke = sleep.Back
	for _, gap := range []netprobe.Status{status, sleep} {
		if gap.Back.After(o.Back) {
			o.Back = gap.Back
		}
		if long := a.Spec.Network.Outage(); long > 0 && gap.Outage >= long && gap.Back.After(o.Gap) {
			o.Gap = gap.Back
		}
	}
}
