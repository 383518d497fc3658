package claude

import (
	"fmt"
	"slices"
	"strings"

	"waterbear/core"
)

type arity int

const (
	bare arity = iota
	one
	optional
	many
)

// arityOf says how many values a flag takes. One that is newer than this list is taken
// to own the word after it, so that the word is never replayed as a prompt.
func arityOf(flag string) arity {
	switch flag {
	case "--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--disallowedTools", "--disallowed-tools",
		"--file", "--mcp-config", "--tools", "--channels":
		return many
	case "--agent", "--agents", "--append-system-prompt", "--append-system-prompt-file", "--autocompact", "--debug-file",
		"--effort", "--environment", "--fallback-model", "--input-format", "--json-schema", "--max-budget-usd", "--max-turns",
		"--model", "-n", "--name", "--output-format", "--permission-mode", "--permission-prompts", "--permission-prompt-tool",
		"--plugin-dir", "--plugin-url", "--remote-control-session-name-prefix", "--session-id", "--setting-sources",
		"--settings", "--system-prompt", "--system-prompt-file", "--system-prompt-snapshot":
		return one
	case "--allow-account-switch", allowBypass, "--ax-screen-reader", "--bg", "--background", "--bare", "--brief",
		"--chrome", "-c", "--continue", bypass, "--desktop", "--disable-slash-commands",
		"--exclude-dynamic-system-prompt-sections", "--fork-session", "--forward-subagent-text", "-h", "--help", "--ide",
		"--include-hook-events", "--include-partial-messages", "--no-chrome", "--no-session-persistence", "-p", "--print",
		"--replay-user-messages", "--restricted", "--safe-mode", "--strict-mcp-config", "--tmux", "--verbose", "-v", "--version":
		return bare
	}
	return optional
}

const (
	bypass      = "--dangerously-skip-permissions"
	allowBypass = "--allow-dangerously-skip-permissions"
)

// steering flags choose a conversation or a way of running, which is waterbear's job.
var steering = []string{
	"-r", "--resume", "-c", "--continue", "--session-id", "--fork-session", "--from-pr", "--teleport", "--cloud", "--environment",
	"-w", "--worktree", "--tmux", "-p", "--print", "--bg", "--background", "--desktop", "--no-session-persistence",
	"-h", "--help", "-v", "--version",
}

// Option is a flag with its values. A prompt is an Option with no flag.
type Option struct {
	Flag   string
	Values []string
	// Words is how it was written.
	Words []string
}

// Options splits a command line as Claude Code would.
func Options(args []string) (options []Option) {
	for i := 0; i < len(args); {
		word := args[i]
		end := i + 1
		if word == "--" {
			if end < len(args) {
				options = append(options, Option{Values: args[end:], Words: args[end:]})
			}
			break
		}
		flag, value, joined := strings.Cut(word, "=")
		o := Option{Flag: flag}
		switch {
		case !strings.HasPrefix(word, "-"):
			o = Option{Values: []string{word}}
		case word[1:] != "" && word[1] != '-' && len(word) > 2:
			o = Option{Flag: word[:2], Values: []string{word[2:]}}
		case joined:
			o.Values = []string{value}
		default:
			end += valueCount(arityOf(flag), args[end:])
			o.Values = args[i+1 : end]
		}
		o.Words = args[i:end]
		i = end
		options = append(options, o)
	}
	return options
}

func valueCount(a arity, rest []string) int {
	plain := slices.IndexFunc(rest, func(word string) bool { return strings.HasPrefix(word, "-") })
	if plain < 0 {
		plain = len(rest)
	}
	switch a {
	case one:
		return min(len(rest), 1)
	case optional:
		return min(plain, 1)
	case many:
		return plain
	}
	return 0
}

// Value is the option's first value.
func (o Option) Value() string {
	if len(o.Values) == 0 {
		return ""
	}
	return o.Values[0]
}

// Sort decides what may be replayed at every launch.
func Sort(args []string) (r core.Replay) {
	refuse := func(format, word string) {
		if r.Refusal == nil {
			r.Refusal = fmt.Errorf(format, core.Excerpt(word, 60))
		}
	}
	for _, o := range Options(args) {
		switch {
		case o.Flag == "":
			refuse("%q would be sent as a prompt at every launch; give it with --wake or --resume-wake", o.Value())
		case slices.Contains(steering, o.Flag):
			refuse("%s chooses a conversation or a way of running, which waterbear does itself; pick a conversation with --session ID", o.Flag)
		case arityOf(o.Flag) == one && len(o.Values) == 0:
			refuse("%s needs a value", o.Flag)
		case o.Flag == "--permission-mode":
			r.Mode = core.ParseMode(o.Value())
			if r.Mode == "" {
				refuse("%q is not a permission mode; use plan, dontAsk, manual, acceptEdits, auto or bypassPermissions", o.Value())
			}
		case o.Flag == bypass:
			// Replayed as it is, it would undo a narrower mode that a person switched to.
			r.Mode = core.ModeBypass
			r.Args = append(r.Args, allowBypass)
		case o.Flag == "--remote-control" || o.Flag == "--rc" || o.Flag == "-n" || o.Flag == "--name":
			if o.Value() != "" {
				r.Title = o.Value()
			}
		default:
			r.Args = append(r.Args, o.Words...)
		}
	}
	all := func(flag string) string { return strings.Join(valuesOf(r.Args, flag), "\n") }
	r.Flags = core.Flags{Model: all("--model"), Effort: all("--effort"), Folders: all(addDir)}
	return r
}

// valuesOf lists every value that a flag is given.
func valuesOf(args []string, flag string) (values []string) {
	for _, o := range Options(args) {
		if o.Flag == flag {
			values = append(values, o.Values...)
		}
	}
	return values
}

// AllowsBypass reports whether arguments put bypassPermissions within reach of Shift+Tab.
func AllowsBypass(args []string) bool {
	return slices.Contains(args, allowBypass) || slices.Contains(args, bypass) || slices.Contains(valuesOf(args, "--permission-mode"), string(core.ModeBypass))
}

// Args is the command line for a body, after the program. settings is the file with our hooks.
func Args(a core.Agent, s core.Start, settings string) []string {
	var args []string
	// A value is joined to its flag, or a title that starts with - would be read as one.
	if s.Remote == core.RemoteOn {
		args = append(args, "--remote-control="+a.Spec.Title)
	}
	if s.Resume {
		args = append(args, "--resume", s.Conversation)
	} else {
		args = append(args, "--session-id", s.Conversation, "--name="+a.Spec.Title)
	}
	if s.Mode != "" {
		args = append(args, "--permission-mode", string(s.Mode))
	}
	args = append(args, "--settings", settings)
	args = append(args, chosenArgs(a)...)
	switch {
	case s.Prompt == "":
		return args
	case !strings.ContainsAny(s.Prompt, " \n"):
		// A single word that is a subcommand's name runs the subcommand, even after --.
		return append(args, "--", s.Prompt+" ")
	}
	return append(args, "--", s.Prompt)
}
