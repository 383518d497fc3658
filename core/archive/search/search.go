package search

import (
	"bytes"
	"context"
	"hash/crc32"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"waterbear/core"
	"waterbear/core/archive/catalog"
	"waterbear/core/machine/home"
	"waterbear/core/machine/parallel"
	"waterbear/transcript"
)

// Search is one query over some conversations.
type Search struct {
	Home  home.Home
	Query core.Query
	// Tools adds tool calls and their output, which are not indexed.
	Tools bool
	// Progress is told how many conversations have been indexed, if any have to be.
	Progress func(done, all int)
}

// searched is a conversation with the parts of it that may have each term.
type searched struct {
	*core.Conversation
	spans [][]span
}

// Run returns the conversations that have every term, each with its passage, in the order listed.
// The index is opened while they are being listed.
func (s Search) Run(ctx context.Context, conversations func() []core.Conversation) []core.Conversation {
	var index [shards]shard
	var opening sync.WaitGroup
	for n := range shards {
		file, _ := os.Open(s.shardPath(n)) // one that is missing reads as damaged
		defer file.Close()
		opening.Go(func() { index[n] = readShard(file) })
	}
	all := conversations()
	opening.Wait()
	list := s.narrow(ctx, index, all)
	byID := make(map[string]searched, len(list))
	for _, c := range list {
		byID[c.SessionID] = c
	}
	passages := make([]*core.Passage, len(list))
	found := make([]bool, len(list))
	parallel.Each(len(list), func(i int) {
		if ctx.Err() == nil {
			passages[i], found[i] = s.match(list[i], byID[string(list[i].Parent)])
		}
	})
	hits := []core.Conversation{}
	for i := range all {
		if found[i] {
			hits = append(hits, all[i])
			hits[len(hits)-1].Passage = passages[i]
		}
	}
	return hits
}

// shards is how many files the index has, so that a conversation that grows costs the rewriting of few others.
const shards = 16

func (s Search) shardPath(n int) string { return catalog.CachePath(s.Home, "search", strconv.Itoa(n)) }

// narrow asks the index where each term may be.
func (s Search) narrow(ctx context.Context, index [shards]shard, all []core.Conversation) []searched {
	list := make([]searched, len(all))
	var members [shards][]*searched
	for i := range all {
		list[i].Conversation = &all[i]
		n := crc32.ChecksumIEEE([]byte(all[i].Path)) % shards
		members[n] = append(members[n], &list[i])
	}
	var bits [][]int
	for _, term := range s.Query {
		bits = append(bits, bitsOf(term))
	}
	var done atomic.Int64
	indexed := func() { s.Progress(int(done.Add(1)), len(all)) }
	parallel.Each(shards, func(n int) {
		path := s.shardPath(n)
		current := index[n]
		if current.align(members[n]) && !s.Tools {
			data := current.update(ctx, members[n], indexed)
			_ = home.WriteQuickly(path, data) // it is only a cache
			current = readShard(bytes.NewReader(data))
			current.align(members[n])
		}
		if !s.locate(current, members[n], bits) {
			_ = os.Remove(path)
		}
	})
	return list
}

// locate gives the members of an aligned shard their spans, and reports whether it is intact.
func (s Search) locate(in shard, members []*searched, terms [][]int) (intact bool) {
	intact = true
	for _, bits := range terms {
		pass, ok := in.passing(bits)
		intact = intact && ok
		for i, x := range in.Indexes {
			if s.Tools {
				x = &index{}
			}
			members[i].spans = append(members[i].spans, x.spans(pass, members[i].File.Size))
		}
	}
	return intact
}

// scan visits the messages that have the term at a place in the query, in order.
func (s Search) scan(c searched, place int, visit func(transcript.Message) bool) {
	if c.Conversation == nil || len(c.spans[place]) == 0 {
		return
	}
	f, err := transcript.Open(c.Path)
	if err != nil {
		return
	}
	defer f.Close()
	term := []byte(s.Query[place])
	sieve := transcript.Sieve{Tools: s.Tools, MayHave: needleOf(s.Query[place]).mayBeIn}
	var folded []byte
	more := true
	for _, part := range c.spans[place] {
		_, _ = f.Said(part.from, part.to, sieve, func(m transcript.Message, _ int64) bool { // what cannot be read has no hit
			folded = core.Fold(folded[:0], m.Text)
			more = !bytes.Contains(folded, term) || visit(m)
			return more
		})
		if !more {
			return
		}
	}
}

// utterance identifies a message in a conversation and in its forks.
type utterance struct {
	at   int64
	text uint32
}

func utteranceOf(m transcript.Message) utterance {
	return utterance{m.Time.UnixMilli(), crc32.ChecksumIEEE([]byte(m.Text))}
}

// match looks for every term. A fork is a hit only by something that its parent does not have.
func (s Search) match(c, parent searched) (passage *core.Passage, found bool) {
	for place, term := range s.Query {
		if len(c.spans[place]) == 0 && !c.Described(term) {
			return nil, false
		}
	}
	for place, term := range s.Query {
		inherited := map[utterance]bool{}
		s.scan(parent, place, func(m transcript.Message) bool {
			inherited[utteranceOf(m)] = true
			return true
		})
		has := c.Described(term)
		found = found || has
		s.scan(c, place, func(m transcript.Message) bool {
			has = true
			own := !inherited[utteranceOf(m)]
			if own && passage == nil {
				passage = s.passage(m)
			}
			return passage == nil
		})
		if !has {
			return nil, false
		}
	}
	return passage, found || passage != nil
}

func (s Search) passage(m transcript.Message) *core.Passage {
	p := s.Query.Passage(m.Text)
	p.From = string(m.From)
	p.Time = core.At(m.Time)
	p.Offset = m.At
	return &p
}
