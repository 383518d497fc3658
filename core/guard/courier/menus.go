package courier

import (
	"errors"

	"waterbear/core"
	"waterbear/core/api"
)

// Press presses a key in a menu that the body has opened for itself. force allows one that can interrupt it.
func (t *Typist) Press(key string, force bool) error {
	if t.terminal.Interrupts(t.agent, key) && !force {
		return api.Fail(api.Interrupt, key+" can interrupt your own turn. To close an open menu with it, add --force")
	}
	s := t.Settled()
	switch report := t.report(s); {
	case report.State == core.Blocked && !report.Menu:
		return api.Fail(api.Modal, "a permission prompt or question is open, and only a person can answer it")
	// A menu that is opened during a turn leaves the registry at busy.
	case report.State == "" || !s.Read || s.Composer != core.NoComposer:
		return errors.New("no menu is open, so there is nothing for keys to drive. Open one with: waterbear selfcmd /COMMAND")
	}
	if err := t.terminal.CheckKey(t.agent, key, s.Text); err != nil {
		return err
	}
	return t.terminal.Press(t.ctx, t.agent, key)
}
