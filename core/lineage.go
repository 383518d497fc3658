package core

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// Relation says how a conversation descends from its parent.
type Relation string

// A Related conversation shares history with its parent, but nothing says whether it replaces it.
const (
	Continuation Relation = "continuation"
	Fork         Relation = "fork"
	Related      Relation = "related"
)

// Evidence is what one transcript says of its own descent.
type Evidence struct {
	// Root is the uuid of the first chained row, which a copy shares with its source.
	Root string
	// CopiedFrom is another conversation's id left on the first rows; StartedAs is the id
	// that their process began with.
	CopiedFrom, StartedAs string
	ForkedFrom            string
	// HandedFrom is the transcript that an opening plan or compaction summary points back to.
	HandedFrom  string
	ContinuedIn string
	// Shared means that Root is also in the transcript of CopiedFrom, StartedAs or HandedFrom.
	Shared bool
}

// Source is the conversation that the first rows may have been copied from.
func (e Evidence) Source() string { return cmp.Or(e.CopiedFrom, e.StartedAs, e.HandedFrom) }

// Relative is a conversation as lineage sees it.
type Relative struct {
	ID         string
	Entrypoint string
	// Born and Spoke are the times of its first row and its last message.
	Born, Spoke time.Time
	// Whole means that it holds its parent's last message.
	Whole bool
	Evidence
}

// Descent links a conversation to its parent.
type Descent struct {
	Parent   string
	Relation Relation
}

// Family maps a conversation to its descent.
type Family map[string]Descent

// FamilyOf works out who descends from whom. An id that is merely mentioned is no evidence.
func FamilyOf(all []Relative, chats []DesktopChat) Family {
	family := Family{}
	original := make(map[string]*Relative, len(all))
	for i := range all {
		r := &all[i]
		first, ok := original[r.Root]
		oldest := !ok || r.Spoke.Before(first.Spoke)
		if d := r.descent(); d.Parent != "" {
			family[r.ID] = d
		} else if r.Root != "" && oldest {
			original[r.Root] = r
		}
	}
	for _, r := range all {
		if first := original[r.Root]; family[r.ID].Parent == "" && first != nil && first.ID != r.ID {
			family[r.ID] = Descent{first.ID, Fork}
		}
	}
	for _, r := range all {
		if r.ContinuedIn != "" && r.ContinuedIn != r.ID {
			family[r.ContinuedIn] = Descent{r.ID, Continuation}
		}
	}
	family.addDesktop(chats)
	return family
}

func (r Relative) descent() Descent {
	switch {
	case r.ForkedFrom != "":
		return Descent{r.ForkedFrom, Fork}
	case r.HandedFrom != "" && !r.Shared && r.Entrypoint != "sdk-cli":
		return Descent{r.HandedFrom, Continuation}
	case r.CopiedFrom != "" && r.Entrypoint == "":
		// Only --continue left the old id behind before Claude Code recorded entrypoints.
		return Descent{r.CopiedFrom, Continuation}
	case r.CopiedFrom != "":
		// Desktop leaves it both when it forks and when it reopens.
		return Descent{r.CopiedFrom, Related}
	case r.Shared:
		return Descent{r.Source(), Fork}
	}
	return Descent{}
}

func (f Family) addDesktop(chats []DesktopChat) {
	for _, chat := range chats {
		line := append(slices.Clone(chat.Prior), chat.Conversation)
		for i := 1; i < len(line); i++ {
			if line[i] != line[i-1] {
				f[line[i]] = Descent{line[i-1], Continuation}
			}
		}
		if chat.ForkedFrom == "" {
			continue
		}
		parent := f[line[0]].Parent
		if i := slices.IndexFunc(chats, func(c DesktopChat) bool { return c.ID == chat.ForkedFrom }); parent == "" && i >= 0 {
			parent = chats[i].Conversation
		}
		if parent != "" {
			f[line[0]] = Descent{parent, Fork}
		}
	}
}

// Tip is the result of following a conversation's continuations.
type Tip struct {
	From string
	// ID is empty when nothing continues From for certain.
	ID string
	// Candidates may continue it, but the evidence does not settle which, if any.
	Candidates []string
}

// TipOf follows continuations from a conversation for as long as there is exactly one,
// it has messages, and its parent has said nothing since.
func TipOf(from string, all []Relative, family Family) Tip {
	tip := Tip{From: from}
	visited := []string{from}
	for at := from; ; at = tip.ID {
		var parent Relative
		var children []Relative
		for _, r := range all {
			if r.ID == at {
				parent = r
			} else if d := family[r.ID]; d.Parent == at && d.Relation != Fork && !r.Spoke.IsZero() {
				children = append(children, r)
			}
		}
		if len(children) == 0 {
			return tip
		}
		child := children[0]
		if slices.Contains(visited, child.ID) {
			return Tip{From: from, Candidates: visited[1:]}
		}
		if len(children) > 1 || family[child.ID].Relation != Continuation || parent.outlived(child) {
			for _, c := range children {
				tip.Candidates = append(tip.Candidates, c.ID)
			}
			return tip
		}
		tip.ID = child.ID
		visited = append(visited, child.ID)
	}
}

// outlived reports whether the parent went on after the child began, so that following the
// child would lose turns. A child that opens with copied rows carries their old times.
func (r Relative) outlived(child Relative) bool {
	const slack = 2 * time.Second // the parent's last rows are written as the child starts
	sameRoot := child.Root == r.Root && r.Root != ""
	wentOn := sameRoot || r.Spoke.After(child.Born.Add(slack))
	return r.ContinuedIn != child.ID && !child.Whole && wentOn
}

// Conversation is one line of `waterbear conversations`.
type Conversation struct {
	SessionID    string  `json:"session_id"`
	Dir          Text    `json:"dir"`
	Title        Text    `json:"title"`
	Origin       Surface `json:"origin"`
	Entrypoint   Text    `json:"entrypoint"`
	Born         Time    `json:"born"`
	FirstMessage Text    `json:"first_message"`
	Updated      Time    `json:"updated"`
	Agent        Text    `json:"agent"`
	Parent       Text    `json:"parent"`
	Relation     Text    `json:"relation"`
	// Deleted means that only our copy is left. Passage is where a search found it.
	Deleted bool     `json:"deleted"`
	Passage *Passage `json:"passage"`
	// Path is its transcript, and File that as it was listed.
	Path string    `json:"-"`
	File FileStamp `json:"-"`
}

// FileStamp changes whenever a file does.
type FileStamp struct {
	Inode          uint64
	Size, Modified int64
}

// Described reports whether a term of a query is in what the conversation is listed by, besides its words.
func (c Conversation) Described(term string) bool {
	return bytes.Contains(Fold(nil, c.SessionID+" "+string(c.Dir+" "+c.Title+" "+c.Agent)), []byte(term))
}
