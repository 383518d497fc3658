package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
)

// general are the variables that any body needs to act as its user would.
var general = strings.Fields(`
	HOME PATH USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR EDITOR VISUAL SSH_AUTH_SOCK TMUX_TMPDIR WATERBEAR_HOME
	XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
	HTTP_PROXY HTTPS_PROXY NO_PROXY ALL_PROXY http_proxy https_proxy no_proxy all_proxy
	NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE`)

// inherited is the user's environment as seen from here, by the allow list.
func (r *resolver) inherited() core.Env {
	env := r.req.Environ
	if session := cmp.Or(r.Caller, r.origin.Session); r.origin.Body.ID != "" {
		env = r.origin.Body.Spec.Inherited // and so nothing that was given to that agent alone
	} else if _, pairs, err := proc.Command(session.Process.PID); session.Process.PID != 0 && err == nil && core.SurfaceOf(session.Entrypoint).App() == "" {
		env = core.ParseEnv(pairs) // Claude Code adds to and hides from the environment of its Bash calls
	}
	hosted := core.SurfaceOf(cmp.Or(r.Caller.Entrypoint, r.origin.Session.Entrypoint, env.Get("CLAUDE_CODE_ENTRYPOINT"))).App() != ""
	return env.Filter(func(name string) bool {
		return slices.Contains(general, name) || strings.HasPrefix(name, "LC_") || r.kind.Inherits(name) && (!hosted || !claude.Injected(name))
	})
}

func (r *resolver) environment(context.Context) error {
	s := &r.Agent.Spec
	switch {
	case r.isNew():
		s.Inherited = r.inherited()
	case !r.origin.IsAgent() && !r.req.Edit:
		// Another Claude Code folder would hide the conversation.
		s.Inherited = s.Inherited.With(r.inherited().Without("CLAUDE_CONFIG_DIR", "HOME")...)
	}
	for _, v := range r.req.Env {
		if strings.HasPrefix(v.Name, "WATERBEAR_") || v.Name == "TMUX" || v.Name == "TMUX_PANE" {
			return fmt.Errorf("%s is set by waterbear itself, and cannot be given with --env", v.Name)
		}
	}
	s.Env = s.Env.With(r.req.Env...).Without(r.req.Unset...)
	s.Inherited = s.Inherited.Without(r.req.Unset...)
	if dir := claude.DirOf(s.Environ()); dir != claude.DirOf(r.Old.Spec.Environ()) && dir != claude.DirFor(r.Old) {
		if r.Old.Pin.Spoken && r.req.Session == "" {
			return fmt.Errorf("%s's conversation is in %s, and would be lost with another CLAUDE_CONFIG_DIR", r.Agent.Name, claude.DirFor(r.Old))
		}
		r.Agent.Run.Account = ""
	}
	var secrets []string
	for _, v := range s.Environ() {
		if v.Secret() && r.Old.Spec.Environ().Get(v.Name) != v.Value {
			secrets = append(secrets, v.Name)
		}
	}
	if len(secrets) > 0 {
		r.note(fmt.Sprintf("Saved %s in %s, which only you can read.", strings.Join(secrets, " and "), r.world.Store.RecordPath(r.Agent.Name)))
	}
	if slices.Contains(secrets, "ANTHROPIC_API_KEY") && s.Kind == core.KindClaude {
		r.note("An API key means metered billing and no Remote Control. To use your login instead, install again with: --unset-env ANTHROPIC_API_KEY")
	}
	return nil
}
