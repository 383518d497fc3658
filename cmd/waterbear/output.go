package main

import (
	"bufio"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/codec"
	"waterbear/tui/look"
)

// output is coloured and fitted on a terminal, and plain in a pipe.
type output struct {
	look.Theme
	out            *os.File
	json, terminal bool
	// width is 0 in a pipe.
	width int
}

func (o *output) open() {
	o.Theme = look.None()
	o.terminal = term.IsTerminal(int(o.out.Fd()))
	if o.terminal {
		o.width, _, _ = term.GetSize(int(o.out.Fd()))
		if os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
			o.Theme = look.Basic()
		}
	}
}

func (o *output) print(lines ...string) error {
	out := bufio.NewWriter(o.out)
	for _, line := range lines {
		_, _ = out.WriteString(line + "\n") // Flush has the first error
	}
	return out.Flush()
}

func (o *output) table(heads string, rows [][]string) error {
	return o.print(o.tableLines(heads, rows)...)
}

func (o *output) tableLines(heads string, rows [][]string) []string {
	var first []string
	for head := range strings.SplitSeq(heads, "|") {
		first = append(first, o.Muted(head))
	}
	lines := look.Table(append([][]string{first}, rows...))
	for i := range lines {
		if o.width > 0 {
			lines[i] = ansi.Truncate(lines[i], o.width, "…")
		}
	}
	return lines
}

// show prints a value as JSON if that was asked for, and otherwise calls words.
func show[T any](o *output, value T, words func() error) error {
	if !o.json {
		return words()
	}
	if o.terminal {
		return codec.WriteLine(o.out, value, jsontext.WithIndent("  "))
	}
	return codec.WriteLine(o.out, value)
}

// say prints what the core said, and fails if any outcome is not the one asked for.
func (o *output) say(outcomes ...api.Outcome) (err error) {
	for _, out := range outcomes {
		if !out.OK {
			err = errReported
		}
		for _, line := range out.Lines {
			line = core.Clean(line)
			if !o.json {
				err = errors.Join(err, o.print(strings.ReplaceAll(line, "FRESH", o.Warn("FRESH"))))
			}
		}
	}
	return err
}

func (o *output) outcome(out api.Outcome, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(show(o, out, func() error { return nil }), o.say(out))
}

func (o *output) outcomes(all []api.Outcome, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(show(o, all, func() error {
		if len(all) == 0 {
			return o.print("There are no agents.")
		}
		return nil
	}), o.say(all...))
}

// busy shows a spinner on a terminal while work takes long enough to be noticed.
func busy[T any](what string, work func() (T, error)) (T, error) {
	return busyWith(func() string { return what }, work)
}

// busyWith is busy for work that can say how far it is.
func busyWith[T any](what func() string, work func() (T, error)) (T, error) {
	if !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return work()
	}
	done := make(chan struct{})
	cleared := make(chan struct{})
	go func() {
		defer close(cleared)
		wait := 300 * time.Millisecond
		for frame := 0; ; frame++ {
			select {
			case <-done:
				if frame > 0 {
					fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
				}
				return
			case <-time.After(wait):
				fmt.Fprintf(os.Stderr, "\r%c %s…", []rune("◐◓◑◒")[frame%4], what())
				wait = 120 * time.Millisecond
			}
		}
	}()
	defer func() {
		close(done)
		<-cleared
	}()
	return work()
}

// confirm asks a person at a terminal.
func confirm(question string) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed, since there is no terminal to ask on. Add --yes to go ahead")
	}
	fmt.Fprint(os.Stderr, question+" [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
