package core

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// variablePrefix opens the variables that the bash waterbear is configured with.
const variablePrefix = "CLAUDE_RC_"

// ownVariables drops CLAUDE_RC_ values that came down from another agent's body or from tmux.
func (r *resolver) ownVariables() Env {
	own := r.req.Environ.Filter(func(name string) bool { return strings.HasPrefix(name, variablePrefix) })
	if len(own) == 0 || r.req.Edit || r.req.Persist != 0 {
		return nil
	}
	drop := func(inherited Env) {
		own = slices.DeleteFunc(own, func(v Var) bool { return slices.Contains(inherited, v) })
	}
	origin := r.f.Origin
	name := cmp.Or(r.req.Name, own.Get(variablePrefix+"NAME"))
	if pid := cmp.Or(origin.Body.Run.Body.Process.PID, origin.Session.Process.PID); pid != 0 {
		// A body of the bash waterbear that installs itself is configuring itself.
		env := r.f.Machine.Environ(pid)
		if origin.Body.ID != "" || !slices.Contains(env, Var{variablePrefix + "NAME", name}) {
			drop(env)
		}
	}
	if socket := TmuxSocketOf(r.req.Environ); socket != "" {
		if program := r.lookPath("tmux"); program != "" {
			drop(r.f.Machine.TmuxEnviron(Tmux{Program: program, Socket: socket}))
		}
	}
	return own
}

// TmuxSocketOf returns the socket of the server that a process runs in. $TMUX is "socket,pid,session".
func TmuxSocketOf(env Env) string {
	fields := strings.Split(env.Get("TMUX"), ",")
	return strings.Join(fields[:max(len(fields)-2, 0)], ",")
}

// variable returns a setting of the requester's or the bash job's. An empty one counts as unset.
func (r *resolver) variable(name string) string {
	return cmp.Or(r.variables.Get(variablePrefix+name), r.Bash.Settings.Get(variablePrefix+name))
}

// readVariables fills in what no flag gave.
func (r *resolver) readVariables() error {
	req := &r.req
	fill := func(flag *string, name string) *string {
		if value := r.variable(name); flag == nil && value != "" {
			return &value
		}
		return flag
	}
	req.Title = fill(req.Title, "TITLE")
	req.Dir = fill(req.Dir, "DIR")
	req.Wake = fill(req.Wake, "WAKE")
	req.ResumeWake = fill(req.ResumeWake, "RESUME_WAKE")
	req.Doorbell = fill(req.Doorbell, "DOORBELL")

	resume := r.variable("RESUME")
	told := resume != "" || r.Bash.Settings != nil
	if req.NoResume == nil && told {
		on, err := strconv.ParseBool(cmp.Or(resume, "0"))
		if err != nil {
			return fmt.Errorf("%sRESUME must be 1 or 0, not %q", variablePrefix, resume)
		}
		req.NoResume = new(!on)
	}
	if file := r.variable("SESSION_FILE"); file != "" && r.IsNew() {
		r.Bash.Conversation = cmp.Or(r.f.Machine.BashPointer(r.expand(file)), r.Bash.Conversation)
	}
	return r.readNetwork()
}

func (r *resolver) readNetwork() error {
	network := &r.Agent.Spec.Network
	if address := r.variable("CONNECT_URL"); address != "" {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
			return fmt.Errorf("%sCONNECT_URL must be an http or https address", variablePrefix)
		}
		network.URL = address
	}
	if err := r.readSeconds("NET_CHECK_SECS", 1, &network.CheckSeconds); err != nil {
		return err
	}
	return r.readSeconds("OUTAGE_RESPAWN_SECS", 0, &network.OutageSeconds)
}

// readSeconds stores 0 as -1, since a stored 0 stands for the default.
func (r *resolver) readSeconds(name string, least uint64, into *int) error {
	text := strings.TrimSpace(r.variable(name))
	if text == "" {
		return nil
	}
	seconds, err := strconv.ParseUint(text, 10, 24)
	if err != nil || seconds < least {
		return fmt.Errorf("%s%s must be a whole number of seconds, not %q", variablePrefix, name, text)
	}
	*into = cmp.Or(int(seconds), -1)
	return nil
}
