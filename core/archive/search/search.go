package search

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"strconv"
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

// searched is a conversation with its index.
type searched struct {
	core.Conversation
	*index
}

// Run returns the conversations that have every term, each with its passage, in the order given.
func (s Search) Run(ctx context.Context, all []core.Conversation) []core.Conversation {
	list := s.indexes(ctx, all)
	byID := map[string]searched{}
	for _, c := range list {
		byID[c.SessionID] = c
	}
	found := make([]bool, len(list))
	parallel.Each(len(list), func(i int) {
		if ctx.Err() == nil {
			list[i].Passage, found[i] = s.match(list[i], byID[string(list[i].Parent)])
		}
	})
	hits := []core.Conversation{}
	for i, c := range list {
		if found[i] {
			hits = append(hits, c.Conversation)
		}
	}
	return hits
}

// shards is how many files the index has, so that a conversation that grows costs the rewriting of few others.
const shards = 16

// indexes brings the index up to date, and drops from it whatever is gone.
func (s Search) indexes(ctx context.Context, all []core.Conversation) []searched {
	list := make([]searched, len(all))
	var members [shards][]int
	for i, c := range all {
		shard := crc32.ChecksumIEEE([]byte(c.Path)) % shards
		members[shard] = append(members[shard], i)
	}
	var done atomic.Int64
	parallel.Each(shards, func(shard int) {
		path := catalog.CachePath(s.Home, "search", strconv.Itoa(shard))
		known := map[string]*index{}
		for _, x := range catalog.Load[[]*index](path) {
			known[x.Name] = x
		}
		changed := len(known) != len(members[shard])
		var kept []*index
		for _, i := range members[shard] {
			x := cmp.Or(known[all[i].Path], &index{Name: all[i].Path})
			count := done.Add(1)
			if ctx.Err() == nil && x.update(x.Name) {
				changed = true
				s.Progress(int(count), len(all))
			}
			list[i] = searched{all[i], x}
			kept = append(kept, x)
		}
		if changed {
			catalog.Save(path, kept)
		}
	})
	return list
}

// scan visits the messages that have a term, in order.
func (s Search) scan(c searched, term string, visit func(transcript.Message) bool) {
	bits := bitsOf(term)
	var f transcript.File
	var folded []byte
	more := true
	for block := 0; block < len(c.Ends) && more; block++ {
		if !s.Tools && !c.mayHave(block, bits) {
			continue
		}
		if f.File == nil {
			var err error
			if f, err = transcript.Open(c.Path); err != nil {
				return
			}
			defer f.Close()
		}
		_, _ = f.Said(c.start(block), c.Ends[block], s.Tools, func(m transcript.Message, _ int64) bool { // what cannot be read has no hit
			folded = core.Fold(folded[:0], m.Text)
			more = !bytes.Contains(folded, []byte(term)) || visit(m)
			return more
		})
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
	if slices.ContainsFunc(s.Query, func(term string) bool { return !s.mayHave(c, term) }) {
		return nil, false
	}
	for _, term := range s.Query {
		inherited := map[utterance]bool{}
		if parent.index != nil {
			s.scan(parent, term, func(m transcript.Message) bool {
				inherited[utteranceOf(m)] = true
				return true
			})
		}
		has := c.Described(term)
		found = found || has
		s.scan(c, term, func(m transcript.Message) bool {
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

func (s Search) mayHave(c searched, term string) bool {
	bits := bitsOf(term)
	for block := range c.Ends {
		if s.Tools || c.mayHave(block, bits) {
			return true
		}
	}
	return c.Described(term)
}

func (s Search) passage(m transcript.Message) *core.Passage {
	p := s.Query.Passage(m.Text)
	p.From = string(m.From)
	p.Time = core.At(m.Time)
	p.Offset = m.At
	return &p
}
