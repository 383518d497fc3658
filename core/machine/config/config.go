// Package config reads config.toml.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// Config is the user's settings. Every one is optional.
type Config struct {
	Service    Service         `toml:"service"`
	Hosts      []string        `toml:"hosts"`
	TmuxSocket string          `toml:"tmux_socket"`
	Nudge      bool            `toml:"nudge_after_limit"`
	Memory     uint64          `toml:"memory_limit_mb"`
	Quiet      uint16          `toml:"stuck_after_minutes"`
	Notify     Notify          `toml:"notify"`
	Backup     Backup          `toml:"backup"`
	Journal    Journal         `toml:"journal"`
	Budget     Budget          `toml:"budget"`
	Routing    Routing         `toml:"routing"`
	Kinds      map[string]Kind `toml:"kinds"`
}

// Notify says how a person is told that an agent needs them.
type Notify struct {
	Desktop bool     `toml:"desktop"`
	Command []string `toml:"command"`
}

// Backup says whether and where Claude Code's folder is protected.
type Backup struct {
	Enabled bool   `toml:"enabled"`
	Remote  string `toml:"remote"`
}

// Journal says where notes on conversations go.
type Journal struct {
	Folder  string   `toml:"folder"`
	Command []string `toml:"command"`
	Timeout uint16   `toml:"timeout_seconds"`
}

// Budget holds daily token limits, by agent name and by model.
type Budget struct {
	Agents map[string]uint64 `toml:"agents"`
	Models map[string]uint64 `toml:"models"`
}

// Routing says which model does a subagent's work, and whether each answer says so.
type Routing struct {
	Subagents map[string]Model `toml:"subagents"`
	Footer    bool             `toml:"footer"`
}

// Routes is the table for core.
func (r Routing) Routes() core.Routes {
	routes := core.Routes{}
	for subagent, model := range r.Subagents {
		routes[subagent] = model.Name
	}
	return routes
}

// Model is an alias. Claude Code fails a call whose subagent is given a model's full id.
type Model struct{ Name string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Model) UnmarshalText(text []byte) (err error) {
	m.Name, err = oneOf(text, append(core.ModelAliases(), core.Inherit)...)
	return err
}

// Service forces one way of keeping the guard running.
type Service struct{ Name string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Service) UnmarshalText(text []byte) (err error) {
	s.Name, err = oneOf([]byte(cmp.Or(string(text), "auto")), "auto", core.ServiceLaunchd, core.ServiceSystemd, core.ServiceEmbedded)
	if s.Name == "auto" {
		s.Name = ""
	}
	return err
}

func oneOf(text []byte, choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(string(text)), choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
}

// Default is what applies without a config.toml.
func Default() Config {
	return Config{Nudge: true, Memory: 4096, Quiet: 45, Notify: Notify{Desktop: true}, Backup: Backup{Enabled: true}, Journal: Journal{Timeout: 60}}
}

// Limits are the bounds on a healthy body.
func (c Config) Limits() core.Limits {
	const most = 1 << 40 // which leaves room to count in bytes
	return core.Limits{Memory: int64(min(c.Memory, most)) << 20, Quiet: time.Duration(c.Quiet) * time.Minute}
}

// lastGood is a copy of the last config.toml that could be read.
func lastGood(h home.Home) string { return h.Path("config.last-good.toml") }

// Load reads config.toml. With an error it returns the last good settings.
func Load(h home.Home) (Config, error) {
	c, _, err := load(h)
	return c, err
}

// Adopt is Load for the guard, which keeps good settings for a later mistake to fall back on.
func Adopt(h home.Home) (Config, error) {
	c, text, err := load(h)
	if err == nil {
		_ = home.Refresh(lastGood(h), text) // the settings themselves are fine
	}
	return c, err
}

func load(h home.Home) (Config, []byte, error) {
	text, err := home.ReadText(h.Config)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil, nil
	}
	if err == nil {
		var c Config
		if c, err = Parse(text); err == nil {
			return c.expanded(h), text, nil
		}
		err = fmt.Errorf("%s, %w", h.Config, err)
	}
	text, _ = home.ReadText(lastGood(h))
	c, _ := Parse(text)
	return c.expanded(h), nil, err
}

func (c Config) expanded(h home.Home) Config {
	if strings.HasPrefix(c.Backup.Remote, "~/") {
		c.Backup.Remote = h.Expand(c.Backup.Remote, "")
	}
	if strings.Contains(c.TmuxSocket, "/") {
		c.TmuxSocket = h.Expand(c.TmuxSocket, h.User)
	}
	c.Journal.Folder = h.Expand(c.Journal.Folder, h.User)
	for _, command := range [][]string{c.Notify.Command, c.Journal.Command} {
		if len(command) > 0 && strings.HasPrefix(command[0], "~/") {
			command[0] = h.Expand(command[0], "")
		}
	}
	return c
}

// Parse reads settings. An error names its line.
func Parse(text []byte) (Config, error) {
	c := Default()
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return c, fmt.Errorf("line %d: there is no setting %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return c, fmt.Errorf("line %d: %s", line, explain(bad))
	}
	if err != nil {
		return c, err
	}
	for i, host := range c.Hosts {
		err := core.CheckHost(host)
		if slices.Index(c.Hosts, host) < i {
			err = fmt.Errorf("the host %s is listed twice", host)
		}
		if err != nil {
			return c, fmt.Errorf("line %d: %w", lineOf(text, "hosts"), err)
		}
	}
	for name, k := range c.Kinds {
		if err := k.check(name); err != nil {
			return c, fmt.Errorf("line %d: kind %s %w", lineOf(text, "kinds."+name), name, err)
		}
	}
	return c, nil
}

// explain rewords a mismatch of types, which the decoder gives in Go's terms.
func explain(err *toml.DecodeError) string {
	text := strings.TrimPrefix(err.Error(), "toml: ")
	for _, want := range []struct{ suffix, words string }{
		{"[]string", `a list, such as ["program", "argument"]`}, {"string", "text in quotes"},
		{"bool", "true or false"}, {"uint16", "a whole number"}, {"uint64", "a whole number"},
	} {
		if strings.HasSuffix(text, "of type "+want.suffix) || strings.HasSuffix(text, "into "+want.suffix) {
			return "the value must be " + want.words
		}
	}
	return text
}

func lineOf(text []byte, word string) int {
	return 1 + bytes.Count(text[:max(bytes.Index(text, []byte(word)), 0)], []byte("\n"))
}
