package config

import (
	"errors"
	"regexp"
	"strings"

	"waterbear/core"
)

// Kind describes an agent program as data.
type Kind struct {
	Program string   `toml:"program"`
	Launch  []string `toml:"launch"`
	Resume  []string `toml:"resume"`
	Wake    []string `toml:"wake"`
	// Env names further variables that its bodies inherit.
	Env []string `toml:"env"`
	// Set gives its bodies variables, as NAME=VALUE. Helper is a script that {helper} is the path of.
	Set    []string `toml:"set"`
	Helper string   `toml:"helper"`

	IDFrom    IDSource `toml:"id_from"`
	IDPattern Pattern  `toml:"id_pattern"`
	// IDHeader must match the start of an open file for it to name the conversation.
	IDHeader Pattern `toml:"id_header"`
	// Stored is a glob that matches a conversation's file, in the folder that the variable
	// HomeVariable names, or else in Home.
	Stored       string `toml:"stored"`
	Home         string `toml:"home"`
	HomeVariable string `toml:"home_variable"`

	// PermissionFlags are globs for the arguments that set its permissions, each of one word or two.
	PermissionFlags []string `toml:"permission_flags"`
	// Remembers means that a resume without those flags restores the conversation's own permissions.
	Remembers bool `toml:"remembers_permissions"`
	// Mode matches what its screen says of its permissions.
	Mode Pattern `toml:"mode"`

	Working Pattern `toml:"working"`
	Blocked Pattern `toml:"blocked"`
	Idle    Pattern `toml:"idle"`
	Empty   Pattern `toml:"empty"`
}

// Pattern is a regular expression in which ^ and $ match at each line. An unset one matches nothing.
type Pattern struct{ re *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.re, err = regexp.Compile("(?m)" + string(text))
	return err
}

// Set reports whether the pattern was given.
func (p Pattern) Set() bool { return p.re != nil }

// Last returns the last match's last group, or the whole match if there is no group.
func (p Pattern) Last(text string) (string, bool) {
	if p.re == nil {
		return "", false
	}
	all := p.re.FindAllStringSubmatch(text, -1)
	if len(all) == 0 {
		return "", false
	}
	return all[len(all)-1][p.re.NumSubexp()], true
}

// Matches reports whether the pattern occurs in text.
func (p Pattern) Matches(text string) bool { return p.re != nil && p.re.MatchString(text) }

// IDSource says where a kind's conversation id comes from.
type IDSource struct{ Name string }

// The sources of an id.
const (
	IDMint     = "mint"
	IDOpenFile = "open_file"
	IDScreen   = "screen"
	IDReport   = "report"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *IDSource) UnmarshalText(text []byte) (err error) {
	s.Name, err = oneOf(text, IDMint, IDOpenFile, IDScreen, IDReport)
	return err
}

func (k Kind) check(name string) error {
	from := k.IDFrom.Name
	resumes := strings.Contains(strings.Join(k.Resume, " "), "{id}") && from != ""
	matched := from == IDOpenFile || from == IDScreen
	switch {
	case name == core.KindClaude || name == core.KindCommand:
		return errors.New("is built in and cannot be redefined")
	case k.Program == "":
		return errors.New("needs a program")
	case len(k.Resume) > 0 && !resumes:
		return errors.New("needs {id} in resume, and id_from")
	case from == IDMint && !strings.Contains(strings.Join(k.Launch, " "), "{id}"):
		return errors.New("needs {id} in launch, since its id is minted")
	case matched && !k.IDPattern.Set():
		return errors.New("needs an id_pattern")
	}
	return nil
}
