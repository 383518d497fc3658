package local

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"

	"waterbear/core/machine/home"
)

// Shell implements api.Transport.
func (m *Machine) Shell(folder string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(m.Env.Get("SHELL"), "/bin/sh")) //nolint:noctx // it lasts until the person leaves it
	cmd.Dir = folder
	return cmd
}

// Edit returns the command that opens a text in the person's editor, and what reads it back.
func (m *Machine) Edit(text string) (editor *exec.Cmd, result func() (string, error), err error) {
	folder, err := os.MkdirTemp("", "waterbear-")
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(folder, "message.md")
	result = func() (string, error) {
		defer os.RemoveAll(folder)
		edited, err := home.ReadText(file)
		return string(edited), err
	}
	command := cmp.Or(m.Env.Get("VISUAL"), m.Env.Get("EDITOR"), "vi")
	editor = exec.Command("/bin/sh", "-c", command+` "$1"`, "sh", file) //nolint:noctx // it lasts until the person leaves it
	return editor, result, os.WriteFile(file, []byte(text), 0o600)
}
