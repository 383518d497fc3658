package main

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/kinds"
)

// installFlags holds the flags that are not simply a field of the request.
type installFlags struct {
	env                 []string
	printConfig, dryRun bool
}

func (c *cli) installCommand() *cobra.Command {
	var req core.Installation
	var own installFlags
	cmd := command("install [NAME] [-- AGENT ARGS]", "Create or repair an agent",
		`waterbear install max --wake "read NOTES.md" -- --permission-mode manual
waterbear install max                      # from inside Claude Code: keep this conversation alive
waterbear install old --session 3f2a9c1e   # bring back a past conversation
waterbear install max --wake "" --         # clear the wake and the arguments
waterbear install web --kind command -- npm run dev`, 0, anyNumber,
		func(cmd *cobra.Command, args []string) error {
			if err := c.installRequest(cmd, args, own, &req); err != nil {
				return misuse(cmd, err)
			}
			switch ctx := cmd.Context(); {
			case own.printConfig:
				return c.printConfig(ctx, req)
			case own.dryRun:
				return c.outcome(api.About(ctx, c.Client(), req.Name, api.DryInstall, api.Installing(req)))
			default:
				return c.outcome(busy("Installing", func() (api.Outcome, error) { return c.Client().Install(ctx, req) }))
			}
		})
	cmd.Long = "Create an agent, or repair one: running it again is always safe. Each value comes from the flag,\n" +
		"else CLAUDE_RC_*, else the stored record, else the default. An empty value clears a setting."
	f := cmd.Flags()
	f.SortFlags = false
	f.String("dir", "", "the `folder` to run in (default: the conversation's own, or this one)")
	f.BoolVar(&req.Worktree, "worktree", false, "give a new agent its own git worktree and branch, beside the repository")
	f.String("title", "", "the `text` that the Claude app shows (default: the name)")
	f.StringVar(&req.Session, "session", "", "the conversation to keep alive: its `id`, the start of it, or \"new\"")
	f.String("wake", "", "the first `prompt` of a new conversation")
	f.String("resume-wake", "", "a `prompt` for each time the conversation is resumed")
	f.String("doorbell", "", "a `file` whose new lines arrive as prompts")
	f.StringArrayVar(&own.env, "env", nil, "give the body a variable: `K=V`, or K for its present value")
	f.StringArrayVar(&req.Unset, "unset-env", nil, "remove the stored variable `K`")
	f.String("kind", "", "the agent's `kind`: claude (the default), codex, command, or another")
	f.Bool("no-resume", false, "start a new conversation at every launch; =false undoes it")
	f.Bool("no-chain", false, "do not follow continuations of the conversation; =false undoes it")
	f.BoolVar(&req.Pin, "pin", false, "take the calling conversation, even if the agent has another")
	f.BoolVar(&req.NoPin, "no-pin", false, "do not take the calling conversation")
	f.BoolVar(&req.Defer, "defer", false, "leave the caller alone, and start nothing until \"waterbear start\"")
	f.BoolVar(&req.Here, "here", false, "keep the calling session in its own tmux pane")
	f.BoolVar(&own.printConfig, "print-config", false, "print the settings that would be used, and change nothing")
	f.BoolVar(&own.dryRun, "dry-run", false, "print the plan, and change nothing")
	_ = cmd.MarkFlagDirname("dir")
	c.offer(cmd, "kind", func(string) []string { return kinds.Names(c.Settings()) })
	c.offer(cmd, "session", c.conversationOffers)
	return c.named(c.reports(cmd), 1)
}

func (c *cli) installRequest(cmd *cobra.Command, args []string, own installFlags, req *core.Installation) error {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		req.Args = new(append([]string{}, args[dash:]...))
		args = args[:dash]
	}
	if len(args) > 1 {
		return fmt.Errorf("%q is one argument too many; the agent's own arguments go after --", args[1])
	}
	if len(args) == 1 {
		if err := checkName(args[0]); err != nil {
			return err
		}
		req.Name = args[0]
	}
	f := cmd.Flags()
	req.Dir = given(cmd, "dir", f.GetString)
	if host, _ := core.SplitHost(req.Name); host != "" && req.Dir != nil {
		req.Dir = new(core.Abbreviate(*req.Dir, c.User)) // the shell has put this machine's home for a ~
	}
	req.Title = given(cmd, "title", f.GetString)
	req.Kind = given(cmd, "kind", f.GetString)
	req.Wake = given(cmd, "wake", f.GetString)
	req.ResumeWake = given(cmd, "resume-wake", f.GetString)
	req.Doorbell = given(cmd, "doorbell", f.GetString)
	req.NoResume = given(cmd, "no-resume", f.GetBool)
	req.NoChain = given(cmd, "no-chain", f.GetBool)
	for _, pair := range own.env {
		name, value, hasValue := strings.Cut(pair, "=")
		if !hasValue {
			value, hasValue = c.Env.Lookup(name)
			if !hasValue {
				return fmt.Errorf("--env %s: that variable is not set here; give it as %[1]s=VALUE", name)
			}
		}
		if name == "" || strings.ContainsFunc(name, unicode.IsSpace) {
			return fmt.Errorf("--env: %q is not a variable's name", name)
		}
		req.Env = req.Env.With(core.Var{Name: name, Value: value})
	}
	return nil
}

// given is nil for a flag that was left out, which is not the same as one that is empty.
func given[T string | bool](cmd *cobra.Command, name string, get func(string) (T, error)) *T {
	if value, err := get(name); err == nil && cmd.Flags().Changed(name) {
		return &value
	}
	return nil
}

func (c *cli) printConfig(ctx context.Context, req core.Installation) error {
	fields, err := api.About(ctx, c.Client(), req.Name, api.Config, api.Installing(req))
	if err != nil {
		return err
	}
	var pairs []string
	for _, f := range fields {
		pairs = append(pairs, f.Label+"="+strings.ReplaceAll(core.Clean(f.Value), "\n", `\n`))
	}
	return show(&c.output, core.ParseEnv(pairs), func() error { return c.print(pairs...) })
}

// checkName checks a name that may have a host in front.
func checkName(ref string) error {
	_, name := core.SplitHost(ref)
	return core.CheckName(name)
}
