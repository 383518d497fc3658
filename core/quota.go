package core

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"time"
)

// Window is how much of one usage limit has been used.
type Window struct {
	Used   int  `json:"used_percent"`
	Resets Time `json:"resets_at"`
}

// Known reports whether there is a figure.
func (w Window) Known() bool { return !w.Resets.IsZero() }

// MarshalJSONTo implements json.MarshalerTo.
func (w Window) MarshalJSONTo(out *jsontext.Encoder) error {
	type plain Window
	return nullOr(out, !w.Known(), plain(w))
}

// Quota is an account's usage as Claude Code last showed it to its status line.
type Quota struct {
	FiveHour Window `json:"five_hour"`
	SevenDay Window `json:"seven_day"`
	// At is when the API gave the figures.
	At Time `json:"as_of"`
}

// Known reports whether there is any figure.
func (q Quota) Known() bool { return q.FiveHour.Known() || q.SevenDay.Known() }

// MarshalJSONTo implements json.MarshalerTo.
func (q Quota) MarshalJSONTo(out *jsontext.Encoder) error {
	type plain Quota
	return nullOr(out, !q.Known(), plain(q))
}

// Current leaves out a window that has been reset since.
func (q Quota) Current(now time.Time) Quota {
	for _, w := range []*Window{&q.FiveHour, &q.SevenDay} {
		if !w.Resets.After(now) {
			*w = Window{}
		}
	}
	if !q.Known() {
		return Quota{}
	}
	return q
}

// Newer returns the later of two readings.
func (q Quota) Newer(other Quota) Quota {
	if other.At.After(q.At.Time) {
		return other
	}
	return q
}

// NamedWindow is a window with the word for it.
type NamedWindow struct {
	Name string
	Window
}

// Windows lists those that are known.
func (q Quota) Windows() (windows []NamedWindow) {
	for _, w := range []NamedWindow{{"5-hour", q.FiveHour}, {"weekly", q.SevenDay}} {
		if w.Known() {
			windows = append(windows, w)
		}
	}
	return windows
}

// quota dates the figures by the last turn: the status line repeats old ones after any Shift+Tab.
func (l *learner) quota(h Hook) {
	q := h.Shown.Quota
	if !q.Known() {
		return
	}
	old := l.Run.Quota
	q.At = At(h.At)
	same := q.FiveHour == old.FiveHour && q.SevenDay == old.SevenDay
	if same && !l.Run.Turn.Open() {
		q.At = At(latest(old.At.Time, latest(l.Run.Turn.Began, l.o.Tail.Updated)))
	}
	l.Run.Quota = q
}

// QuotaAlert is the share of a window at which a person is told.
const QuotaAlert = 90

// Notice is news of an account, which a person hears from only one of its agents.
type Notice struct {
	Key string `json:"key"`
	// Until is when the same key would be news again.
	Until time.Time `json:"until"`
	Text  string    `json:"-"`
}

// Notices lists what a person should know of an agent's account, and has not heard from this agent.
func Notices(a Agent, o Observation) (notices []Notice) {
	add := func(n Notice) {
		n.Key = a.Run.Account + " " + n.Key
		if !a.HasTold(n, o.Now) && a.Installed() {
			notices = append(notices, n)
		}
	}
	for _, w := range a.Run.Quota.Current(o.Now).Windows() {
		if w.Used >= QuotaAlert {
			text := fmt.Sprintf("%d%% of the %s usage limit is used; it resets %s", w.Used, w.Name, w.Resets.Local().Format("Mon 15:04"))
			add(Notice{Key: w.Name, Until: w.Resets.Time, Text: text})
		}
	}
	if b := a.Run.Body; b.Expiry != "" && within(b.ExpiryAt, time.Hour, o.Now) {
		add(Notice{Key: "expiry", Until: o.Now.Add(24 * time.Hour), Text: b.Expiry})
	}
	return notices
}

// HasTold reports whether a notice has come from this agent, and still stands.
func (a Agent) HasTold(n Notice, now time.Time) bool {
	return slices.ContainsFunc(a.Run.Told, func(told Notice) bool { return told.Key == n.Key && told.Until.After(now) })
}

// Told records that a person has heard a notice.
func (a *Agent) Told(n Notice) {
	a.Run.Told = slices.DeleteFunc(slices.Clone(a.Run.Told), func(told Notice) bool { return told.Key == n.Key })
	a.Run.Told = append(a.Run.Told, Notice{Key: n.Key, Until: n.Until})
}
