package guardtest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"waterbear/core"
)

// The keys that a composer knows.
const (
	submit    = "\r"
	stash     = "\x13"
	backspace = "\x7f"
)

func (*machine) Traits(core.Agent) core.Traits { return traits }

func (*machine) Keys(core.Agent) core.ComposerKeys {
	return core.ComposerKeys{Submit: submit, Stash: stash}
}

func (*machine) Text(_ core.Agent, message string, _ bool) string { return message }

func (*machine) Interrupts(_ core.Agent, key string) bool { return key == "Escape" }

func (*machine) CheckKey(core.Agent, string, string) error { return nil }

func (*machine) Inbound(core.Agent) core.Inbound { return core.InboundDefault }

func (m *machine) Screen(ctx context.Context, a core.Agent) (s core.Screen) {
	if ctx.Err() == nil {
		m.w.Do(func() { s = m.w.bodyOf(a).screen() })
	}
	return s
}

func (m *machine) Report(_ context.Context, a core.Agent, _ core.Screen) (r core.Report) {
	m.w.Do(func() { r = m.w.bodyOf(a).report() })
	return r
}

func (m *machine) Dialog(ctx context.Context, a core.Agent, salt string) (core.Dialog, bool) {
	text := m.Screen(ctx, a).Text
	return core.Dialog{ID: salt, Text: text, Choices: []string{"Yes", "No"}}, strings.Contains(text, "1. Yes")
}

// input is onBody through tmux.
func (m *machine) input(a core.Agent, do func(*Body)) error {
	return m.onBody(a, func(b *Body) error {
		if m.w.TmuxDown {
			return errTmux
		}
		do(b)
		return nil
	})
}

func (m *machine) Paste(_ context.Context, a core.Agent, text string) error {
	return m.input(a, func(b *Body) {
		m.w.pasted[text] = true
		m.w.pasted[b.typed+text] = true
		switch {
		case b.State == core.Blocked || b.Draft != "":
			m.w.broken("a message was typed into a dialog, or over a draft")
		case b.Frozen:
			b.typed += text
		default:
			b.Draft = text
		}
	})
}

func (m *machine) Type(_ context.Context, a core.Agent, keys string) error {
	return m.input(a, func(b *Body) {
		switch {
		case b.Frozen:
		case b.State == core.Blocked && keys == m.w.choice:
			b.Choose(keys)
		case b.State == core.Blocked:
			m.w.broken(fmt.Sprintf("%q was typed into a dialog", keys))
		default:
			b.edit(keys)
		}
	})
}

func (b *Body) edit(keys string) {
	draft := b.Draft
	switch keys {
	case submit:
		b.Draft = b.Stash
		b.Stash = ""
		b.Menu = draft == "/model"
		if !b.Menu {
			b.Prompt(draft)
		}
	case stash:
		b.Draft = b.Stash
		b.Stash = draft
	default:
		kept := []rune(draft)
		b.Draft = string(kept[:max(len(kept)-strings.Count(keys, backspace), 0)])
		if len(kept) > 0 && !b.w.pasted[draft] && !strings.Contains(strings.Join(b.w.disk.drafts, ""), draft) {
			b.w.broken("a person's draft was erased")
		}
	}
}

func (m *machine) Press(_ context.Context, a core.Agent, key string) error {
	return m.input(a, func(b *Body) { b.Menu = key != "Enter" && key != "Escape" })
}

func (m *machine) SaveDraft(_ core.Agent, _, text string) (file string, err error) {
	err = m.w.effect(m.p, func() error {
		if m.w.DiskFull {
			return errDiskFull
		}
		m.w.disk.drafts = append(m.w.disk.drafts, text)
		file = fmt.Sprint("draft-", len(m.w.disk.drafts))
		return nil
	})
	return file, err
}

func (m *machine) Post(_ context.Context, a core.Agent, _, text string, _ int) error {
	return m.onBody(a, func(b *Body) error {
		if m.w.NoInbox {
			return errors.New("connection refused")
		}
		b.inbox = append(b.inbox, text)
		b.readInbox()
		return nil
	})
}

func (m *machine) Listening(_ context.Context, a core.Agent, _ string) (listening bool) {
	m.w.Do(func() {
		b := m.w.bodyOf(a)
		listening = b != nil && b.alive && !b.Frozen
	})
	return listening
}
