// Package usage counts tokens by agent, model and day, from the transcripts.
package usage

import (
	"cmp"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/transcript"
)

// Row is what one agent used of one model on one day. Agent is empty for conversations that have none.
type Row struct {
	Agent core.Text `json:"agent"`
	Model core.Text `json:"model"`
	Day   core.Text `json:"day"`
	// Subagent is the type of subagent, or MainThread. It is empty unless the rows were split by it.
	Subagent string `json:"subagent,omitempty"`
	transcript.Tokens
	Sum int64 `json:"total"`
}

// Group adds up the rows that have the same key, by day and then with the largest first.
func Group(rows []Row, key func(Row) Row) []Row {
	sums := map[Row]transcript.Tokens{}
	for _, r := range rows {
		k := key(r)
		sums[k] = sums[k].Plus(r.Tokens)
	}
	grouped := make([]Row, 0, len(sums))
	for r, tokens := range sums {
		r.Tokens = tokens
		r.Sum = tokens.Total()
		grouped = append(grouped, r)
	}
	slices.SortFunc(grouped, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.Sum, a.Sum), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Subagent, b.Subagent))
	})
	return grouped
}

// ByAgent is a key for Group.
func ByAgent(r Row) Row { return Row{Agent: r.Agent} }

// ByModel is a key for Group.
func ByModel(r Row) Row { return Row{Model: r.Model} }

// ByDay is a key for Group.
func ByDay(r Row) Row { return Row{Day: r.Day} }

// BySubagent is a key for Group.
func BySubagent(r Row) Row { return Row{Subagent: r.Subagent, Model: r.Model} }

// Label names a row of a grouping.
func (r Row) Label() string {
	if r.Subagent != "" {
		return core.Line(r.Subagent + ", " + shortModel(r.Model))
	}
	return core.Line(string(cmp.Or(r.Day, r.Model, r.Agent, "(no agent)")))
}

// Midnight is the start of the day that is so many days before now's.
func Midnight(now time.Time, daysAgo int) time.Time {
	y, m, d := now.Date()
	return time.Date(y, m, d-daysAgo, 0, 0, 0, 0, now.Location())
}
