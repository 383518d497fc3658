package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// job is some commands that succeed or fail together.
type job []command

// answer is what a job printed, or why it failed.
type answer struct {
	out string
	err error
}

// longestCall is well within the 16 KB that tmux allows.
const longestCall = 12 << 10

// runAll does many jobs in few calls, each of which costs the server time for every pane that it has.
// A job that tmux refuses does not stop the others.
func (c Client) runAll(ctx context.Context, jobs []job) (answers []answer) {
	// The separator is unguessable, so no pane can pass its own text off as another's.
	end := rand.Text()
	for len(answers) < len(jobs) {
		var commands []command
		count := 0
		for length := 0; length < longestCall && len(answers)+count < len(jobs); count++ {
			next := append(slices.Clone(jobs[len(answers)+count]), command{"display-message", "-p", end})
			commands = append(commands, next...)
			length += len(fmt.Sprint(next))
		}
		out, err := c.exec(ctx, "", slices.Concat(c.Wrap, c.argv(commands...)))
		parts := strings.Split(out, end+"\n")
		done := len(parts) - 1
		for _, part := range parts[:done] {
			answers = append(answers, answer{out: part})
		}
		if done == count {
			continue
		}
		err = cmp.Or(err, errClosed)
		answers = append(answers, answer{parts[done], err})
		if _, refused := errors.AsType[refusal](err); !refused {
			rest := slices.Repeat([]answer{{err: err}}, len(jobs)-len(answers))
			return append(answers, rest...)
		}
	}
	return answers
}
