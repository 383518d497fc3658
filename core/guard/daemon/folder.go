package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/service"
	"waterbear/core/machine/store"
	"waterbear/core/machine/wake"
)

// errRebuilt has the guard begin again, on a state folder that it has written anew.
var errRebuilt = errors.New("the state folder was deleted, and has been written again")

// watchFolder signals when the state folder may have been deleted, a moment later so that rm has finished.
func (d *daemon) watchFolder() wake.Signal {
	deleted := wake.New()
	d.Files.Set("lock", func(string) { time.AfterFunc(300*time.Millisecond, deleted.Raise) }, d.options.Home.GuardLock())
	return deleted
}

// checkFolder writes a deleted state folder again from memory, unless no agent is left to keep.
func (d *daemon) checkFolder(ctx context.Context) error {
	o := d.options
	h := o.Home
	if home.Stamp(h.GuardLock()) == d.lock {
		return nil
	}
	wanted := slices.ContainsFunc(d.guard.Records().Agents, core.Agent.Installed)
	if !wanted || !home.Exists(h.User) {
		return errors.New("the state folder was removed, so the guard stops")
	}
	if err := errors.Join(home.Private(h.State), d.guard.StoreAgain(ctx)); err != nil {
		return err
	}
	// A command may have started another guard meanwhile, which found no records.
	if other, held := proc.Holder(h.GuardLock()); held {
		return errors.Join(errors.New("another guard has taken over"), proc.Signal(other, syscall.SIGTERM))
	}
	if o.Service == core.ServiceEmbedded {
		return errors.Join(errRebuilt, service.Mark(h))
	}
	return errRebuilt
}

// awaitOwnFolder waits while another machine's bodies use the state folder. It leaves the guard's
// lock free meanwhile, so that the other machine's guard can come back.
func awaitOwnFolder(ctx context.Context, h home.Home) error {
	for said := false; (store.Store{Home: h}).UsedElsewhere(); said = true {
		if !said {
			fmt.Fprintln(os.Stderr, "waterbear: the guard waits, because", store.ErrOtherMachine)
		}
		select {
		case <-ctx.Done():
			return store.ErrOtherMachine
		case <-time.After(5 * time.Second):
		}
	}
	return nil
}
