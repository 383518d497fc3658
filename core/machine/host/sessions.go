package host

import (
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/machine/observe"
)

func (m *Machine) watchRegistry(account string) {
	sessions := m.Kinds.Sessions()
	registry := sessions.Registry(account)
	m.Files.Set(registry, func(path string) {
		pid := sessions.RegistryPID(path)
		if pid != 0 && m.pokeWhere(func(a *core.Agent) bool { return a.Run.Body.PID() == pid }) {
			return
		}
		if path == registry {
			m.pokeAll()
		}
		m.sessionsChanged.Raise()
	}, registry)
}

// followSessions keeps track of the sessions that are not bodies, and tells the agents whose conversations they hold.
func (m *Machine) followSessions() {
	var before []core.Session
	for {
		began := time.Now()
		now := m.otherSessions()
		pause := max(10*time.Millisecond, 20*time.Since(began))
		for _, s := range slices.Concat(before, now) {
			if !slices.Contains(before, s) || !slices.Contains(now, s) {
				m.pokeWhere(func(a *core.Agent) bool { return a.Pin.ID == s.Conversation })
			}
		}
		before = now
		// A killed session leaves its file as it was, so its end is looked for while any is listed.
		var recheck <-chan time.Time
		if len(now) > 0 {
			recheck = time.After(5 * time.Second)
		}
		select {
		case <-m.ctx.Done():
			return
		case <-recheck:
		case <-m.sessionsChanged:
			time.Sleep(min(pause, 200*time.Millisecond))
		}
	}
}

func (m *Machine) otherSessions() (others []core.Session) {
	var agents []core.Agent
	ours := map[int]bool{}
	for _, a := range m.agents() {
		if a.Installed() {
			agents = append(agents, a)
			ours[a.Run.Body.PID()] = true
		}
	}
	for _, account := range m.Kinds.Sessions().Accounts(agents) {
		others = append(others, m.Sessions(account, true).Value...)
	}
	others = slices.DeleteFunc(others, func(s core.Session) bool { return ours[s.Process.PID] })
	m.ShowSessions(observe.Unkept(others, agents))
	return others
}
