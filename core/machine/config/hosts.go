package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"waterbear/core/machine/home"
)

// hostsSetting matches the whole list, with any comments inside it.
var hostsSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*["']?hosts["']?[ \t]*=[ \t]*\[(?:[^\]#]|#.*)*\]`)
})

// WithHosts returns the settings' text with another list of hosts, and all else as it was written.
func WithHosts(text []byte, hosts []string) ([]byte, error) {
	quoted := make([]string, len(hosts))
	for i, host := range hosts {
		quoted[i] = strconv.Quote(host)
	}
	line := []byte("hosts = [" + strings.Join(quoted, ", ") + "]")
	edited := slices.Concat(line, []byte("\n"), text)
	if at := hostsSetting().FindIndex(text); at != nil {
		edited = slices.Concat(text[:at[0]], line, text[at[1]:])
	}
	c, err := Parse(edited)
	if err == nil && !slices.Equal(c.Hosts, hosts) {
		err = errors.New("its list of hosts has to be edited by hand")
	}
	return edited, err
}

// EditHosts changes the list of hosts in config.toml, through a link if that is one.
func EditHosts(h home.Home, edit func([]string) []string) error {
	c, text, err := load(h)
	if err != nil {
		return err
	}
	text, err = WithHosts(text, edit(c.Hosts))
	if err != nil {
		return fmt.Errorf("%s: %w", h.Config, err)
	}
	target, _ := filepath.EvalSymlinks(h.Config) // it may not exist yet
	return home.Write(cmp.Or(target, h.Config), text)
}
