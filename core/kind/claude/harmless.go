package claude

import (
	"slices"
	"strings"

	"waterbear/core"
)

// harmless says how an agent may change a flag. A flag that is not listed, such as one that a
// newer Claude Code has added, may be neither added nor dropped.
type harmless struct {
	add, drop bool
	// once is for a flag whose later value replaces an earlier one, and so may be added only where there is none.
	once bool
	// limits marks a flag that an agent passes on to the agents that it creates.
	limits bool
}

var harmlessChanges = map[string]harmless{
	"--model":            {add: true, drop: true},
	"--fallback-model":   {add: true, drop: true},
	"--effort":           {add: true, drop: true},
	"--autocompact":      {add: true, drop: true},
	"--verbose":          {add: true, drop: true},
	"--ax-screen-reader": {add: true, drop: true},

	"--remote-control-session-name-prefix": {add: true, drop: true},

	"--disallowedTools":      {add: true, limits: true},
	"--restricted":           {add: true, limits: true},
	"--strict-mcp-config":    {add: true, limits: true},
	"--no-chrome":            {add: true, limits: true},
	"--tools":                {add: true, once: true, limits: true},
	"--append-system-prompt": {add: true, once: true},
	"--settings":             {limits: true},
	"--setting-sources":      {limits: true},

	allowBypass:      {drop: true},
	"--allowedTools": {drop: true},
	addDir:           {drop: true},
	"--mcp-config":   {drop: true},
	"--chrome":       {drop: true},
}

// flagValue is one value of a flag, under the flag's usual spelling.
type flagValue struct{ flag, value string }

var usualSpelling = strings.NewReplacer("--allowed-tools", "--allowedTools", "--disallowed-tools", "--disallowedTools")

func flagValues(args []string) (all []flagValue) {
	for _, o := range Options(args) {
		flag := usualSpelling.Replace(o.Flag)
		if len(o.Values) == 0 {
			all = append(all, flagValue{flag: flag})
		}
		for _, value := range o.Values {
			all = append(all, flagValue{flag, value})
		}
	}
	return all
}

// Unlisted names a difference between args and granted that is not known to be harmless, or returns "".
// For a new agent, granted is its creator's, and need not be repeated.
func Unlisted(args, granted []string, isNew bool) string {
	before := flagValues(granted)
	after := flagValues(args)
	for _, v := range after {
		change := harmlessChanges[v.flag]
		replaces := change.once && slices.ContainsFunc(before, func(old flagValue) bool { return old.flag == v.flag })
		mayAdd := change.add && !replaces
		if !mayAdd && !slices.Contains(before, v) {
			return v.flag
		}
	}
	for _, v := range before {
		if !isNew && !harmlessChanges[v.flag].drop && !slices.Contains(after, v) {
			return "dropping " + v.flag
		}
	}
	return ""
}

// Restrictions are those of a creator's arguments that limit it, and that args lacks.
func Restrictions(creator core.Spec, args []string) (words []string) {
	present := flagValues(args)
	for _, o := range Options(creator.Args) {
		lacking := slices.ContainsFunc(flagValues(o.Words), func(v flagValue) bool { return !slices.Contains(present, v) })
		switch {
		case !lacking || !harmlessChanges[usualSpelling.Replace(o.Flag)].limits:
		case o.Flag == "--settings" && !strings.HasPrefix(strings.TrimSpace(o.Value()), "{"):
			words = append(words, o.Flag, inFolder(creator.Dir, o.Value()))
		default:
			words = append(words, o.Words...)
		}
	}
	return words
}

// limitSettings can each refuse a tool, or have a person asked about it.
var limitSettings = []string{"permissions.deny", "permissions.ask", "permissions.disableBypassPermissionsMode", "hooks.PreToolUse", "sandbox"}

// LostLimit names a limit that the settings in a folder would put on an agent, and its own do not, or returns "".
func LostLimit(a core.Agent, folder string) string {
	if folder == "" || folder == a.Spec.Dir {
		return ""
	}
	own := SourcesOf(a)
	other := own
	other.Project = folder
	kept := own.limits()
	for _, limit := range other.limits() {
		if !slices.Contains(kept, limit) {
			return core.Excerpt(limit, 80)
		}
	}
	return ""
}

func (s Sources) limits() (limits []string) {
	for _, l := range s.layers() {
		for _, path := range limitSettings {
			for _, entry := range l.settings.Get(path).Array() {
				if switchedOff := entry.Get("enabled").Raw == "false"; switchedOff {
					continue
				}
				limits = append(limits, path+" "+entry.Get("@ugly").Raw)
			}
		}
	}
	return limits
}
