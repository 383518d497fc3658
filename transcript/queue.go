package transcript

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Queued is a message that a person sent during a turn.
type Queued struct {
	// Text is empty for one that was sent during a ! command or /compact, whose row lacks it.
	Text string
	At   time.Time
}

// ownTag opens what Claude Code queues for itself, such as <task-notification>. HTML's tags have no hyphen.
var ownTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<[a-z]+[-_][a-z_-]+[ >]`) })

// Unread lists the messages that were queued after a time, and that neither reached the model nor
// were taken back. A resume forgets them.
func (f File) Unread(since time.Time) ([]Queued, error) {
	const mostPrompts = 50
	var rows []Row
	var r Row
	prompts := 0
	replyKept := false
	err := Backward(f, f.Size, func(line *Line) bool {
		// Of the replies between two other rows that count, one says all that the rest would.
		shape := line.shape()
		repeats := shape == replyRow && replyKept
		if shape == resultRow || repeats || !r.parse(line) || r.Sidechain {
			return true
		}
		if at := r.Time(); !at.IsZero() && at.Before(since) {
			return false
		}
		_, isPrompt := r.Prompt()
		if isPrompt {
			prompts++
		}
		if isPrompt || r.IsMessage() || r.Type == "queue-operation" {
			rows = append(rows, r)
			replyKept = r.Type == "assistant"
		}
		// A prompt is marked as typed only if it was given at an idle prompt, when nothing was queued.
		return r.Source != "typed" && prompts < mostPrompts
	})
	var q queue
	for i := range slices.Backward(rows) {
		q.add(&rows[i])
	}
	return q.unread, err
}

// queue replays Claude Code's queue. A row that takes a message out does not say which, and is
// written before the message itself, so a message counts as read only once the conversation shows it.
type queue struct {
	length int
	unread []Queued
}

func (q *queue) add(r *Row) {
	switch {
	case r.Operation == "enqueue":
		q.length++
		text := proseOf([]string{r.notes.Str}, true)
		persons := text != "" && !ownTag().MatchString(text)
		if persons || !r.notes.Exists() {
			q.unread = append(q.unread, Queued{strings.Clone(text), r.Time()})
		}
	case r.Operation == "popAll": // the person has taken the messages back into the composer
		*q = queue{}
	case r.Type == "queue-operation":
		q.length = max(q.length-1, 0)
		if r.Operation == "remove" && r.Reason != "absorbed_mid_turn" {
			q.drop(r.notes.Str)
		}
		if q.length == 0 { // a command that has run may leave no message
			q.unread = slices.DeleteFunc(q.unread, func(m Queued) bool { return m.Text == "" || isCommand(m.Text) })
		}
	case r.Type != "assistant":
		q.drop(r.Text() + r.queued())
	case q.length == 0:
		q.unread = nil
	}
}

func isCommand(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return strings.LastIndexByte(word, '/') == 0
}

// drop removes the messages that a row carries. One that is still in the queue cannot be among them.
func (q *queue) drop(text string) {
	text = pasteTag.ReplaceAllString(text, "")
	if i := slices.IndexFunc(q.unread, func(m Queued) bool { return m.Text == strings.TrimSpace(text) }); i >= 0 {
		q.unread = slices.Delete(q.unread, i, i+1)
		return
	}
	for len(q.unread) > q.length && strings.Contains(text, q.unread[0].Text) {
		q.unread = q.unread[1:]
	}
}
