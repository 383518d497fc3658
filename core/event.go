package core

import "time"

// EventType names something that happened to an agent.
type EventType string

// EventState, and the alert for a state, are only streamed. The others are also kept in the agent's history.
const (
	EventInstalled   EventType = "installed"
	EventUninstalled EventType = "uninstalled"
	EventStarted     EventType = "started"
	EventDied        EventType = "died"
	EventEnded       EventType = "ended"
	EventPinned      EventType = "pinned"
	EventNote        EventType = "note"
	EventState       EventType = "state"
	EventAlert       EventType = "alert"
)

// Event is one line of an agent's history or of the event stream.
type Event struct {
	Time  Time      `json:"time"`
	Agent Text      `json:"agent"`
	Host  Text      `json:"host,omitzero"`
	Type  EventType `json:"type"`
	State State     `json:"state,omitzero"`
	Text  Text      `json:"text"`
	// Screen is what a dead body last showed.
	Screen string `json:"screen,omitzero"`
}

// Event returns an event about the agent.
func (a Agent) Event(now time.Time, what EventType, text string) Event {
	return Event{Time: At(now), Agent: Text(a.Name), Type: what, Text: Text(Line(text))}
}
