package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// generalVariables are those that any body needs to act as its user would.
var generalVariables = strings.Fields(`
	HOME PATH USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR EDITOR VISUAL SSH_AUTH_SOCK TMUX_TMPDIR WATERBEAR_HOME
	XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
	HTTP_PROXY HTTPS_PROXY NO_PROXY ALL_PROXY http_proxy https_proxy no_proxy all_proxy
	NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE`)

// usersEnviron is the user's environment as seen from here.
func (r *resolver) usersEnviron() Env {
	origin := r.f.Origin
	if origin.Body.ID != "" {
		return origin.Body.Spec.Inherited // and so nothing that was given to that agent alone
	}
	// A session adds to and hides from the environment of the commands that it runs.
	session := cmp.Or(r.Caller, origin.Session)
	if session.Process.PID != 0 && SurfaceOf(session.Entrypoint).App() == "" {
		if env := r.f.Machine.Environ(session.Process.PID); env != nil {
			return env
		}
	}
	return r.req.Environ
}

// inherited is the part of the user's environment that a body gets.
func (r *resolver) inherited() Env {
	entrypoint := cmp.Or(r.Caller.Entrypoint, r.f.Origin.Session.Entrypoint, r.f.Claimed.Entrypoint)
	hosted := SurfaceOf(entrypoint).App() != ""
	return r.usersEnviron().Filter(func(name string) bool {
		return slices.Contains(generalVariables, name) || strings.HasPrefix(name, "LC_") || r.kind.Inherits(name, hosted)
	})
}

func (r *resolver) environment() error {
	s := &r.Agent.Spec
	sessions, hasSessions := r.kind.(SessionKind)
	switch {
	case r.IsNew():
		s.Inherited = r.inherited()
	case r.f.Origin.Actor.Person && !r.req.Edit:
		// Another home or account folder would hide the conversation.
		newer := r.inherited().Without("HOME")
		if hasSessions {
			newer = newer.Without(sessions.AccountVariable())
		}
		s.Inherited = s.Inherited.With(newer...)
	}
	for _, v := range r.req.Env {
		if strings.HasPrefix(v.Name, "WATERBEAR_") || v.Name == "TMUX" || v.Name == "TMUX_PANE" {
			return fmt.Errorf("%s is set by waterbear itself, and cannot be given with --env", v.Name)
		}
	}
	s.Env = s.Env.With(r.req.Env...).Without(r.req.Unset...)
	s.Inherited = s.Inherited.Without(r.req.Unset...)
	if !hasSessions {
		return nil
	}
	return r.checkAccount(sessions)
}

func (r *resolver) checkAccount(sessions SessionKind) error {
	asked := sessions.Account(Agent{Spec: r.Agent.Spec})
	if asked == sessions.Account(Agent{Spec: r.Old.Spec}) || asked == sessions.Account(r.Old) {
		return nil
	}
	if r.Old.Pin.Spoken && r.req.Session == "" {
		return fmt.Errorf("%s's conversation is in %s, and would be lost with another %s", r.Agent.Name, sessions.Account(r.Old), sessions.AccountVariable())
	}
	r.Agent.Run.Account = ""
	return nil
}
