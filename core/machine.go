package core

// MachineName tells one machine from another that shares its home folder.
type MachineName struct {
	// ID is the system's own, where it has one, and Host its host name.
	ID   string `json:"id,omitzero"`
	Host string `json:"host,omitzero"`
}

// Differs reports whether two names are certainly those of two machines. A laptop's host name
// follows its network, and a container's id can be new at each start, so both must differ.
func (m MachineName) Differs(other MachineName) bool {
	return m.ID != "" && other.ID != "" && m.ID != other.ID && m.Host != other.Host
}

// Elsewhere says why a body that cannot be found here may still run on another machine, or
// returns "". locked means that a body elsewhere holds the state folder's lock.
func Elsewhere(a Agent, here MachineName, locked bool) string {
	switch there := a.Run.Body.Machine; {
	case locked:
		return "it may be running on another machine or container that shares this state folder"
	case there.Differs(here):
		return "it last ran on " + there.Host + ", and may still run there. If it does not, go on here with: waterbear start " + a.Name
	}
	return ""
}

// BelongsHere records a person's word that the agent's body does not run on another machine.
func (a *Agent) BelongsHere() { a.Run.Body.Machine = MachineName{} }
