package install

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"waterbear/core"
	"waterbear/core/machine/bashwb"
	"waterbear/core/machine/proc"
	"waterbear/tmux"
)

// prefix opens the variables that the bash waterbear is configured with.
const prefix = "CLAUDE_RC_"

// ownVariables drops CLAUDE_RC_ values that came down from another agent's body or from tmux.
func (r *resolver) ownVariables(ctx context.Context) core.Env {
	own := r.req.Environ.Filter(func(name string) bool { return strings.HasPrefix(name, prefix) })
	if len(own) == 0 || r.req.Edit || r.req.Persist != 0 {
		return nil
	}
	drop := func(pairs []string) {
		own = slices.DeleteFunc(own, func(v core.Var) bool { return slices.Contains(pairs, v.Name+"="+v.Value) })
	}
	name := cmp.Or(r.req.Name, own.Get(prefix+"NAME"))
	if pid := cmp.Or(r.origin.Body.Run.Body.Process.PID, r.origin.Session.Process.PID); pid != 0 {
		// A body of the bash waterbear that installs itself is configuring itself.
		if _, pairs, _ := proc.Command(pid); r.origin.Body.ID != "" || !slices.Contains(pairs, prefix+"NAME="+name) {
			drop(pairs)
		}
	}
	if socket := tmux.SocketOf(r.req.Environ.Get("TMUX")); socket != "" {
		if program, err := r.lookPath("tmux"); err == nil {
			global, _ := r.world.Tmux(core.Tmux{Program: program, Socket: socket}).Environment(ctx)
			drop(global)
		}
	}
	return own
}

// variables fills in what no flag gave. An empty variable counts as unset.
func (r *resolver) variables(context.Context) error {
	get := func(name string) string { return cmp.Or(r.env.Get(prefix+name), r.Bash.Settings.Get(prefix+name)) }
	req := &r.req
	for name, field := range map[string]**string{"TITLE": &req.Title, "DIR": &req.Dir, "WAKE": &req.Wake, "RESUME_WAKE": &req.ResumeWake, "DOORBELL": &req.Doorbell} {
		if value := get(name); *field == nil && value != "" {
			*field = &value
		}
	}
	if resume := get("RESUME"); req.NoResume == nil && (resume != "" || r.Bash.Settings != nil) {
		on, err := strconv.ParseBool(cmp.Or(resume, "0"))
		if err != nil {
			return fmt.Errorf("%sRESUME must be 1 or 0, not %q", prefix, resume)
		}
		req.NoResume = new(!on)
	}
	if file := get("SESSION_FILE"); file != "" && r.isNew() {
		r.Bash.Conversation = cmp.Or(bashwb.Pointer(r.world.Store.Expand(file, req.Cwd)), r.Bash.Conversation)
	}
	network := &r.Agent.Spec.Network
	if address := get("CONNECT_URL"); address != "" {
		if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return fmt.Errorf("%sCONNECT_URL must be an http or https address", prefix)
		}
		network.URL = address
	}
	for name, field := range map[string]*int{"NET_CHECK_SECS": &network.CheckSeconds, "OUTAGE_RESPAWN_SECS": &network.OutageSeconds} {
		text := strings.TrimSpace(get(name))
		if text == "" {
			continue
		}
		seconds, err := strconv.ParseUint(text, 10, 24)
		if err != nil || seconds == 0 && field == &network.CheckSeconds {
			return fmt.Errorf("%s%s must be a whole number of seconds, not %q", prefix, name, text)
		}
		*field = cmp.Or(int(seconds), -1)
	}
	return nil
}

// Config lists the settings as --print-config prints them, which is the bash waterbear's form.
// record is the file that holds the pin.
func (r Resolution) Config(record string) []core.Field {
	a := r.Agent
	resume := "1"
	if a.Spec.NoResume {
		resume = "0"
	}
	return []core.Field{
		{Label: "NAME", Value: a.Name}, {Label: "TITLE", Value: a.Spec.Title}, {Label: "WORKDIR", Value: a.Spec.Dir},
		{Label: "WAKE", Value: a.Spec.Wake}, {Label: "RESUME", Value: resume}, {Label: "RESUME_WAKE", Value: a.Spec.ResumeWake},
		{Label: "DOORBELL", Value: a.Spec.Doorbell}, {Label: "SESSION_FILE", Value: record},
	}
}
