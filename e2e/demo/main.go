// Demo opens the dashboard on a few real Claude Code agents that talk to a mock API, in a
// throw-away home. It needs no account, and leaves nothing behind.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"waterbear/e2e/mock"
	"waterbear/e2e/rig"
)

// agent is one of the cast, and what the model does with its wake.
type agent struct {
	name, folder, branch, wake string
	reply                      mock.Reply
}

var cast = []agent{
	{"deploy", "shop", "release-4.2", "Ship the release to staging", mock.Reply{Context: 310_000,
		Text: "The tests pass and the changelog is written. Tagging 4.2 and pushing it to staging.", Tool: "Bash",
		Input: `{"command":"git tag v4.2.0 && git push staging v4.2.0","description":"Tag the release and push it to staging"}`}},
	{"review", "api", "rate-limits", "Review the open pull request", mock.Reply{Context: 92_000,
		Text: "Two things to fix: the limiter leaks a timer, and the 429 path has no test."}},
	{"migrate", "billing", "postgres-17", "Move the invoices table to the new schema", mock.Reply{Context: 840_000, Text: "Reading the schema first.", Hold: true}},
	{"docs", "handbook", "main", "Translate the setup guide: 日本語で", mock.Reply{Context: 41_000, Text: "Starting with the install page.", Hold: true}},
	{"triage", "inbox", "main", "Sort today's issues", mock.Reply{Status: 429}},
	{"max", "notes", "main", "", mock.Reply{}},
}

func main() {
	var picture shot
	flag.StringVar(&picture.file, "picture", "", "write the dashboard to this SVG `file`, and do not open it")
	flag.StringVar(&picture.size, "size", "164x44", "the picture's `columns`x`rows`")
	flag.StringVar(&picture.keys, "keys", "", "`keys` to press for the picture, as tmux names them")
	flag.BoolVar(&picture.light, "light", false, "draw the picture on a light terminal")
	phoneTo := flag.String("phone", "", "be the phone for the demo at this `address`")
	flag.Parse()
	if *phoneTo != "" {
		phone(*phoneTo)
		return
	}
	if err := run(picture); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(picture shot) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Println("Starting a few agents…")
	programs := rig.Programs{Waterbear: filepath.Join(rig.Source(), "bin", "waterbear")}
	var err error
	programs.Claude, err = rig.Tool("claude", "claude")
	if err = errors.Join(err, rig.Build(ctx, programs.Waterbear, "./cmd/waterbear")); err != nil {
		return err
	}
	r, err := rig.New(programs)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := errors.Join(r.Subscribe(), stage(ctx, r)); err != nil {
		return err
	}
	if picture.file != "" {
		return picture.take(r)
	}
	relay := httptest.NewServer(relayTo(r.Cloud))
	defer relay.Close()
	self, _ := os.Executable() // without it, only the phone is missing
	r.Run("waterbear", "install", "phone", "--kind", "command", "--", self, "-phone", relay.URL)
	dashboard := r.Command("TERM="+os.Getenv("TERM"), "COLORTERM="+os.Getenv("COLORTERM"), "waterbear")
	dashboard.Stdin = os.Stdin
	dashboard.Stdout = os.Stdout
	dashboard.Stderr = os.Stderr
	return dashboard.Run()
}

func stage(ctx context.Context, r *rig.Rig) error {
	r.API.Script = func(prompt string) (mock.Reply, bool) {
		for _, a := range cast {
			if a.wake != "" && prompt == a.wake {
				return a.reply, true
			}
		}
		return mock.Reply{}, false
	}
	var commands [][]string
	for _, a := range cast {
		dir := r.Path("code/" + a.folder)
		if err := r.Trust(dir); err != nil {
			return err
		}
		commands = append(commands, []string{"git", "init", "--quiet", "--initial-branch", a.branch, dir},
			[]string{"waterbear", "install", a.name, "--dir", dir, "--wake", a.wake, "--", "--permission-mode", "manual"})
	}
	edits := errors.Join(
		r.Write("code/billing/migrations/017_invoices.sql", "ALTER TABLE invoices\n  ADD COLUMN currency text NOT NULL DEFAULT 'EUR';\n"),
		r.Write("code/handbook/ja/install.md", strings.Repeat("インストールの手順\n", 48)))
	if edits != nil {
		return edits
	}
	for _, words := range append(commands, []string{"waterbear", "wait", "deploy", "--until", "blocked", "--timeout", "1m"}) {
		result := r.Run(words...)
		failed := result.Status != 0 && !strings.Contains(result.Out, "limited") // one is meant to be
		if failed || ctx.Err() != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("%s: %s", strings.Join(words, " "), result))
		}
	}
	// This one is meant to fail, so that there is a crash loop to look at.
	r.Run("waterbear", "install", "worker", "--dir", r.Path("code/shop"), "--kind", "command", "--", "sh", "-c", "echo 'cannot reach the queue on port 5672'; exit 1")
	return nil
}
