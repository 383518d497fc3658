package core

import (
	"slices"
	"time"
)

// Row is one line of a transcript, as far as comparing it with a copy needs.
type Row struct {
	// UUID is empty for a row that is no part of the chain of messages, such as a title.
	UUID string
	Sum  uint64
	// Damaged marks a line that is torn, zeroed or otherwise not JSON.
	Damaged bool
}

func uuidsOf(rows []Row) map[string]bool {
	uuids := make(map[string]bool, len(rows))
	for _, r := range rows {
		uuids[r.UUID] = true
	}
	uuids[""] = true
	return uuids
}

// Lost reports whether a transcript lacks rows that its copy has, through an accident: a
// deletion, a truncation, damage, or a beginning anew. Any other difference is a person's edit.
// incomplete means that it was already known to lack some, so that a gap proves no edit.
func Lost(kept, now []Row, incomplete bool) bool {
	if len(now) == 0 {
		return len(kept) > 0
	}
	present := uuidsOf(now)
	chain := slices.DeleteFunc(slices.Clone(kept), func(r Row) bool { return r.UUID == "" })
	survives := func(r Row) bool { return present[r.UUID] }
	missing := func(r Row) bool { return !present[r.UUID] }
	if !slices.ContainsFunc(chain, missing) {
		return false
	}
	added := without(now, kept)
	damaged := slices.ContainsFunc(added, func(r Row) bool { return r.Damaged })
	frontCut := missing(chain[0]) && now[0] != kept[0]
	switch {
	case incomplete, damaged, frontCut, !slices.ContainsFunc(chain, survives):
		return true
	case survives(chain[len(chain)-1]):
		return false
	}
	// The last messages are gone. Only a person takes them out and leaves the rows after them.
	truncated := len(now) <= len(kept) && slices.Equal(now, kept[:len(now)])
	return truncated || len(added) > 0 || now[len(now)-1] != kept[len(kept)-1]
}

// WentOn reports whether a transcript ends in a sound row that its copy does not have.
func WentOn(kept, now []Row) bool {
	sound := slices.DeleteFunc(slices.Clone(now), func(r Row) bool { return r.Damaged })
	if len(sound) == 0 {
		return false
	}
	last := sound[len(sound)-1]
	if last.UUID != "" {
		return !uuidsOf(kept)[last.UUID]
	}
	return slices.Contains(without(sound, kept), last)
}

// without returns the rows that others do not have. A row that is repeated counts each time.
func without(rows, others []Row) (rest []Row) {
	counts := countRows(others)
	for _, r := range rows {
		counts[r]--
		if counts[r] < 0 {
			rest = append(rest, r)
		}
	}
	return rest
}

func countRows(rows []Row) map[Row]int {
	counts := make(map[Row]int, len(rows))
	for _, r := range rows {
		counts[r]++
	}
	return counts
}

// Pick is one row of a merge: an index into the copy, or into the transcript.
type Pick struct {
	FromCopy bool
	Index    int
}

// Merge puts the rows that a transcript has lost back in their places. Every sound row of the
// transcript stays, as the transcript has it.
func Merge(kept, now []Row) []Pick {
	m := merger{kept: kept, now: now, present: uuidsOf(now)}
	place := map[string]int{}
	for i, r := range slices.Backward(kept) {
		place[r.UUID] = i
	}
	for i, r := range now {
		if at, shared := place[r.UUID]; shared && r.UUID != "" && at >= m.nextKept {
			m.fillGap(at, i)
			m.picks = append(m.picks, Pick{Index: i})
		}
	}
	m.fillGap(len(kept), len(now))
	return m.picks
}

type merger struct {
	kept, now         []Row
	present           map[string]bool
	nextKept, nextNow int
	picks             []Pick
}

// fillGap merges what each side has before the next row that they share.
func (m *merger) fillGap(keptEnd, nowEnd int) {
	gap := m.kept[m.nextKept:keptEnd]
	if len(m.now) > 0 && !slices.ContainsFunc(gap, func(r Row) bool { return !m.present[r.UUID] }) {
		gap = nil
	}
	for i, r := range gap {
		inTranscript := r.UUID != "" && m.present[r.UUID]
		if !r.Damaged && !inTranscript {
			m.picks = append(m.picks, Pick{FromCopy: true, Index: m.nextKept + i})
		}
	}
	restored := countRows(gap)
	for i := m.nextNow; i < nowEnd; i++ {
		r := m.now[i]
		restored[r]--
		isNew := restored[r] < 0 && !r.Damaged
		if r.UUID != "" || isNew {
			m.picks = append(m.picks, Pick{Index: i})
		}
	}
	m.nextKept = keptEnd + 1
	m.nextNow = nowEnd + 1
}

// Shortened reports whether a transcript has only lost its last messages: it ends on a whole row,
// nothing in it is damaged, and the conversation has not gone on since.
func Shortened(kept, now []Row) bool {
	chain := func(rows []Row) []Row {
		return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.UUID == "" })
	}
	before := chain(kept)
	after := chain(now)
	damaged := slices.ContainsFunc(without(now, kept), func(r Row) bool { return r.Damaged })
	sameRow := func(a, b Row) bool { return a.UUID == b.UUID }
	return len(after) > 0 && len(after) < len(before) && !damaged && slices.EqualFunc(after, before[:len(after)], sameRow)
}

// Comparison is how a transcript stands beside our copy of it.
type Comparison struct {
	// Lacks means that the copy has rows to put back, and Shortened that those are only the last ones.
	Lacks, Shortened bool
	// Written is when the transcript last changed, and Copied when it was last as the copy has it.
	Written, Copied time.Time
}

// Edited reports whether a person has cut the transcript short, given how the last body ended. The one
// accident that leaves a whole last row is a power cut, which writes nothing after the machine is back.
func (c Comparison) Edited(last Death) bool {
	powerCut := last.Cause == CauseReboot && c.Written.Before(last.At)
	return c.Shortened && c.Written.After(c.Copied) && !powerCut && last.End.Why != ReasonRestore
}
