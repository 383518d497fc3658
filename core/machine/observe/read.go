package observe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/transcript"
)

// Read returns an agent's last answer, or its screen. Other kinds have only a screen.
func (w *World) Read(ctx context.Context, a core.Agent, screen bool) (string, error) {
	if program, _ := w.Kind(a); screen || !program.Traits().Native {
		if a.Run.Body.Exists() {
			if s := w.Capture(ctx, a, program); s.Read {
				return s.Text, nil
			}
		}
		return "", fmt.Errorf("%s has no screen to read. See why with: waterbear show %[1]s", a.Name)
	}
	path, _ := claude.TranscriptOf(a, a.Pin)
	f, err := transcript.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	answer, err := f.LastAnswer()
	return core.Clean(answer.Text), err
}
