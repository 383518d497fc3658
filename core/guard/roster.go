package guard

import (
	"sync"
	"time"

	"waterbear/core"
)

// Roster has each keeper with the record that it last shared. Pins are taken and shared under its
// one lock, which is never held during I/O, so no two agents can have the same.
type Roster struct {
	mu      sync.Mutex
	entries map[string]*entry
	damaged []core.Damage
}

type entry struct {
	keeper *Keeper
	agent  core.Agent
}

func (r *Roster) enrol(k *Keeper, a core.Agent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries == nil {
		r.entries = map[string]*entry{}
	}
	r.entries[a.ID] = &entry{k, a.Clone()}
}

func (r *Roster) drop(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, id)
}

// update shares the result of a change to a record, made while no other agent's can change.
func (r *Roster) update(a core.Agent, change func(a *core.Agent, others Others) error) (core.Agent, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := a.Clone()
	if err := change(&next, Others{r}); err != nil {
		return a, err
	}
	if e := r.entries[a.ID]; e != nil {
		e.agent = next.Clone()
	}
	return next, nil
}

// Others answers questions about all the agents during an update.
type Others struct{ r *Roster }

// Owner names the installed agent that pins a conversation, or returns "".
func (o Others) Owner(conversation string) string {
	e := o.r.find(func(a *core.Agent) bool { return a.Pin.ID == conversation && a.Installed() })
	if e == nil || conversation == "" {
		return ""
	}
	return e.agent.Name
}

// told reports whether a person has heard of a condition from any agent.
func (o Others) told(c core.Condition) bool {
	return o.r.find(func(a *core.Agent) bool { return a.Installed() && a.Run.Alerted == c }) != nil
}

// retry reports whether another agent is finding out if the API is back.
func (o Others) retry(a core.Agent, now time.Time) bool {
	return o.r.find(func(other *core.Agent) bool { return other.Run.Retry.Count > 0 && other.TriesFirst(a, now) }) != nil
}

// nudged is when another agent on an account last went on after a limit.
func (o Others) nudged(a core.Agent) (last time.Time) {
	for _, e := range o.r.entries {
		if at := e.agent.NudgedBefore(a); at.After(last) {
			last = at
		}
	}
	return last
}

// turns adds to an observation whose turn it is to try the API, and to have a remote session.
func (r *Roster) turns(a core.Agent, o *core.Observation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	Others{r}.turns(a, o)
	Others{r}.links(a, o)
}

// links finds out whether a /branch has left two agents with one remote session. The one that has it is asked to look.
func (o Others) links(a core.Agent, into *core.Observation) {
	if a.Run.Body.Borrowed != "" {
		into.LinkWanted = o.r.find(func(other *core.Agent) bool { return a.Borrows(*other) }) != nil
	}
	if !a.NeedsBody() && !a.Run.Body.Lent {
		return
	}
	if e := o.r.find(func(other *core.Agent) bool { return other.Run.Body.Borrowed != "" && other.Borrows(a) }); e != nil {
		into.LinkLent = true
		e.keeper.Poke()
	}
}

func (o Others) turns(a core.Agent, into *core.Observation) {
	into.OtherRetries = a.MayRetry() && o.retry(a, into.Now)
	if a.Run.Turn.Trouble.State == core.Limited {
		into.OtherNudged = o.nudged(a)
	}
}

func (r *Roster) find(is func(*core.Agent) bool) *entry {
	for _, e := range r.entries {
		if is(&e.agent) {
			return e
		}
	}
	return nil
}

func (r *Roster) keeperWhere(is func(*core.Agent) bool) *Keeper {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.find(is); e != nil {
		return e.keeper
	}
	return nil
}

// ByID returns an agent's keeper, or nil.
func (r *Roster) ByID(id string) *Keeper {
	return r.keeperWhere(func(a *core.Agent) bool { return a.ID == id })
}

// ByToken returns the keeper of a launch, or nil.
func (r *Roster) ByToken(token string) *Keeper {
	return r.keeperWhere(func(a *core.Agent) bool { return token != "" && a.Run.Body.Token == token })
}

// Named returns an installed agent's keeper.
func (r *Roster) Named(name string) (*Keeper, error) {
	if k := r.keeperWhere(func(a *core.Agent) bool { return a.Name == name && a.Installed() }); k != nil {
		return k, nil
	}
	if _, err := r.Records().Find(name); err != nil {
		return nil, err
	}
	return nil, r.Records().NoAgent(name)
}

// Records is the store as the keepers last shared it.
func (r *Roster) Records() core.Records {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := core.Records{Agents: make([]core.Agent, 0, len(r.entries)), Damaged: r.damaged}
	for _, e := range r.entries {
		all.Agents = append(all.Agents, e.agent)
	}
	return all
}

func (r *Roster) all() (keepers []*Keeper) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		keepers = append(keepers, e.keeper)
	}
	return keepers
}

func (r *Roster) damagedNow() []core.Damage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.damaged
}

func (r *Roster) swapDamaged(damaged []core.Damage) (before []core.Damage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before = r.damaged
	r.damaged = damaged
	return before
}
