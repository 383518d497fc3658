package core

import "time"

// Condition is a state that a person should hear about once. The zero value is none.
type Condition struct {
	State State `json:"state"`
	// Since tells one question from the next, in Unix milliseconds.
	Since int64 `json:"since,omitzero"`
}

// ConditionOf names what a person should know of an agent in a state.
// A menu that they have just opened, or a prompt in a pane that they are looking at, is no news to them.
func ConditionOf(state State, o Observation) Condition {
	inSight := o.Watched || untilUnattended(o) > 0
	switch {
	case state == Blocked && inSight:
		return Condition{}
	case state == Blocked && o.Traits.Hooks:
		return Condition{State: state, Since: o.Report.Since.UnixMilli()}
	case state.NeedsPerson() || state == Limited:
		return Condition{State: state}
	}
	return Condition{}
}

// untilUnattended is how long until a menu counts as holding the body up. Claude Code opens some by itself.
func untilUnattended(o Observation) time.Duration {
	const unasked, forgotten = 5 * time.Second, 2 * time.Minute
	if !o.Report.Menu {
		return 0
	}
	return max(remaining(o.Report.Since, unasked, o.Now), remaining(o.Typed, forgotten, o.Now))
}

// NextCondition returns the agent's condition, and whether it differs from the one on record.
// A restart, or a moment of calm inside a crash loop, does not end one.
func NextCondition(a Agent, o Observation, state State) (c Condition, changed bool) {
	c = ConditionOf(state, o)
	passing := state == Starting || state == Unknown || a.Run.Looping
	lull := c == Condition{} && passing
	troubled := a.Run.Alerted.State == NeedsLogin || a.Run.Alerted.State == Failed
	retrying := state == Working && troubled
	return c, c != a.Run.Alerted && !lull && !retrying && a.Installed()
}

// Shared reports whether the condition is the whole machine's, so that one agent's alert does for all.
func (c Condition) Shared() bool { return c.State == NeedsLogin }
