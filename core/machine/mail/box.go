// Package mail keeps an agent's rings, in order, until each has provably arrived.
package mail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
)

// MaxRings is how many rings can wait. Further lines stay in the doorbell file until there is room.
const MaxRings = 1000

// maxQueued bounds the text that waits, since the box is rewritten at each change.
const maxQueued = 4 << 20

// Ring is one message.
type Ring struct {
	Text  string      `json:"text"`
	From  core.Sender `json:"from,omitzero"`
	Voice core.Voice  `json:"voice,omitzero"`
	// End is the doorbell's offset after its line, or 0 if it has no place in the present file.
	End int64 `json:"end,omitzero"`
}

type contents struct {
	Bell   cursor       `json:"doorbell,omitzero"`
	Rings  []Ring       `json:"rings,omitempty"`
	Posted core.Attempt `json:"posted,omitzero"`
	// Recovered is the time of the last message that was taken from a dead body's queue.
	Recovered time.Time `json:"recovered,omitzero"`
	// LastKey is that of the guard's last own prompt.
	LastKey string `json:"last_key,omitzero"`
}

// Box is one agent's queue. Lines are copied into it as soon as they are whole, so that
// truncating or rotating the doorbell loses none.
type Box struct {
	contents
	// store writes the contents, and returns once they would survive a power cut.
	store func([]byte) error
	bell  *os.File
	// asking is set while a look at the doorbell, whose path is asked, has not come back.
	asked  string
	asking *atomic.Bool
	// Unfinished is set while the doorbell ends in a line that has no newline.
	Unfinished bool
}

// New returns the box that data describes, or an empty one.
func New(data []byte, store func([]byte) error) (*Box, error) {
	b := &Box{store: store}
	if data == nil {
		return b, nil
	}
	if err := codec.Unmarshal(data, &b.contents); err != nil {
		return &Box{store: store}, err
	}
	return b, nil
}

// Open loads a box. A damaged one is set aside, and reported beside an empty one.
func Open(path string) (*Box, error) {
	data, unreadable := os.ReadFile(path)
	b, damaged := New(data, func(data []byte) error { return home.Write(path, data) })
	err := errors.Join(unreadable, damaged)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	return b, fmt.Errorf("the waiting rings could not be read, and were moved to %s.damaged: %w", path, errors.Join(err, os.Rename(path, path+".damaged")))
}

// File is the name of a box among an agent's files.
const File = "rings.json"

// Waiting counts the rings in a box, and changes nothing.
func Waiting(path string) int {
	data, _ := os.ReadFile(path)
	return int(gjson.GetBytes(data, "rings.#").Int())
}

// Save writes the box.
func (b *Box) Save() error {
	data, err := codec.Marshal(b.contents)
	if err != nil {
		return err
	}
	return b.store(data)
}

func (b *Box) full() bool {
	size := 0
	for _, r := range b.Rings {
		size += len(r.Text)
	}
	return len(b.Rings) >= MaxRings || size >= maxQueued
}

// Add queues a ring, and returns once it is safe on disk.
func (b *Box) Add(text string, from core.Sender) error {
	return b.add(Ring{Text: core.RingPrefix + core.Clean(text), From: from})
}

// Hold is Add for a person's own words.
func (b *Box) Hold(text string, voice core.Voice) error {
	return b.add(Ring{Text: core.Clean(text), Voice: voice})
}

func (b *Box) add(r Ring) error {
	if b.full() {
		return fmt.Errorf("%d rings are waiting already, and there is no room for more", len(b.Rings))
	}
	b.Rings = append(b.Rings, r)
	err := b.Save()
	if err != nil {
		b.Rings = b.Rings[:len(b.Rings)-1]
	}
	return err
}

// Queued lists what waits, in order.
func (b *Box) Queued() []core.Queued {
	all := make([]core.Queued, len(b.Rings))
	for i, r := range b.Rings {
		all[i] = core.Queued{Text: r.Text, Handed: i == 0 && b.Posted != core.Attempt{}}
	}
	return all
}

// Withdraw drops the first message with this text that has not been handed over.
func (b *Box) Withdraw(text string) error {
	i := slices.Index(b.Queued(), core.Queued{Text: text})
	if i < 0 {
		return errors.New("that message has gone to the agent already")
	}
	before := b.Rings
	b.Rings = slices.Concat(before[:i], before[i+1:])
	err := b.Save()
	if err != nil {
		b.Rings = before
	}
	return err
}

// AddOnce queues a prompt of the guard's own, unless it waits already, or a guard that then died has queued it.
func (b *Box) AddOnce(p core.OwnPrompt) error {
	before := b.LastKey
	ring := Ring{Text: core.Clean(p.Text), From: core.FromGuard, Voice: p.Voice()}
	if ring.Voice == core.VoiceRing {
		ring.Text = core.RingPrefix + ring.Text
	}
	// The same notice for each of several bodies would cost a turn each.
	if p.Key == before || slices.Contains(b.Rings, ring) {
		return nil
	}
	b.LastKey = p.Key
	err := b.add(ring)
	if err != nil {
		b.LastKey = before
	}
	return err
}

// Recover puts what a person had said to a dead body first. With an error, the words wait in memory only.
func (b *Box) Recover(p core.UnreadPlan) error {
	if p.Newest.IsZero() {
		return nil
	}
	b.Recovered = p.Newest
	words := Ring{Text: core.Clean(p.Words), Voice: core.VoiceWords}
	// Words that we had typed ourselves may have gone into that queue, and are still first in this one.
	if p.Words != "" && !slices.Contains(b.Rings[:min(len(b.Rings), 1)], words) {
		b.Rings = slices.Insert(b.Rings, 0, words)
		b.Posted = core.Attempt{}
	}
	return b.Save()
}

// Post notes that the first ring is being handed over.
func (b *Box) Post(t core.Attempt) error {
	b.Posted = t
	return b.Save()
}

// Promote lets the first ring that may be delivered pass those that may not, unless one is under way.
func (b *Box) Promote(may func(Ring) bool) {
	if i := slices.IndexFunc(b.Rings, may); i > 0 && b.Posted == (core.Attempt{}) {
		ring := b.Rings[i]
		b.Rings = slices.Insert(slices.Delete(b.Rings, i, i+1), 0, ring)
	}
}

// Confirm drops the first ring, which has arrived.
func (b *Box) Confirm() error {
	end := b.Rings[0].End
	b.Rings = slices.Delete(b.Rings, 0, 1)
	b.Posted = core.Attempt{}
	if end > 0 {
		b.Bell.publish(end)
	}
	return b.Save()
}

// Letters packs what waits, for another machine.
func (b *Box) Letters() (letters []core.Letter) {
	for _, r := range b.Rings {
		letters = append(letters, core.Letter{Text: r.Text, From: r.From, Voice: r.Voice})
	}
	return letters
}

// Replace has these wait, in place of any that did, unless a guard that then died has done so.
func (b *Box) Replace(letters []core.Letter, key string) error {
	if key != b.LastKey {
		b.contents = contents{Bell: b.Bell, Recovered: b.Recovered, LastKey: key}
		for _, letter := range letters {
			b.Rings = append(b.Rings, Ring{Text: letter.Text, From: letter.From, Voice: letter.Voice})
		}
	}
	return b.Save()
}
