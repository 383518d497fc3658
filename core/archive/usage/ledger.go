package usage

import (
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strings"
	"time"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/transcript"
)

// ledger is the replies of one transcript.
type ledger struct {
	catalog.Place
	// Read is where its last whole row ends.
	Read                   int64
	Conversation, Subagent string
	Models                 []string
	Replies                []entry
}

// entry is one reply, as numbers, of which a cache holds many.
type entry [8]int64

// The places in an entry. The four counts of tokens follow.
const (
	keyAt = iota
	timeAt
	modelAt
	relayedAt
	tokensAt
)

func (e entry) tokens() transcript.Tokens {
	t := e[tokensAt:]
	return transcript.Tokens{Input: t[0], Output: t[1], CacheWrite: t[2], CacheRead: t[3]}
}

// update reads what has been added to a transcript, or all of one that was edited.
func (l *ledger) update(path string, now core.FileStamp, since time.Time) {
	f, err := transcript.Open(path)
	if err != nil {
		return
	}
	defer f.Close()
	if !l.GrewInto(f, now) {
		*l = ledger{Conversation: l.Conversation}
	}
	l.Place = catalog.PlaceOf(f, now)
	l.read(f, since)
}

func (l *ledger) read(f transcript.File, since time.Time) {
	l.Subagent = subagentOf(f.Name())
	l.Read, _ = f.Replies(l.Read, func(r transcript.Reply) { // what cannot be read is not counted
		if !r.Time.Before(since) {
			l.add(r)
		}
	})
}

func (l *ledger) add(r transcript.Reply) {
	model := slices.Index(l.Models, r.Model)
	if model < 0 {
		model = len(l.Models)
		l.Models = append(l.Models, strings.Clone(r.Model))
	}
	t := r.Tokens
	e := entry{keyOf(r), r.Time.UnixMilli(), int64(model), 0, t.Input, t.Output, t.CacheWrite, t.CacheRead}
	if r.Relayed {
		e[relayedAt] = 1
	}
	// A reply's rows follow each other, and mostly say the same.
	if n := len(l.Replies); n > 0 && l.Replies[n-1][keyAt] == e[keyAt] && l.Replies[n-1].tokens() == t {
		return
	}
	l.Replies = append(l.Replies, e)
}

func keyOf(r transcript.Reply) int64 {
	sum := fnv.New64a()
	_, _ = io.WriteString(sum, r.ID+" "+r.Request)
	if r.ID == "" {
		_, _ = fmt.Fprint(sum, r.Model, r.Time.UnixNano(), r.Tokens)
	}
	return int64(sum.Sum64() >> 1)
}
