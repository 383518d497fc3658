package core

import (
	"path/filepath"
	"slices"
	"strings"
)

// Shortcut is a folder of programs that is reached through a link. A version manager such as fnm
// makes one for each shell, and a reboot removes it.
type Shortcut struct {
	Folder string `json:"folder"`
	Real   string `json:"real"`
}

// ProgramFolders lists the folders that a body's programs are found in.
func (s Spec) ProgramFolders() []string {
	return append(filepath.SplitList(s.Environ().Get("PATH")), filepath.Dir(s.Program))
}

// shortcuts keeps where each link leads while it exists, and follows a program that has moved.
func (l *learner) shortcuts() {
	if found := l.o.Shortcuts; len(found) > 0 {
		folders := l.Spec.ProgramFolders()
		kept := slices.DeleteFunc(slices.Clone(l.Run.Shortcuts), func(old Shortcut) bool {
			replaced := slices.ContainsFunc(found, func(s Shortcut) bool { return s.Folder == old.Folder })
			return replaced || !slices.Contains(folders, old.Folder)
		})
		l.Run.Shortcuts = slices.Concat(kept, found)
	}
	if moved := l.o.Moved; moved != "" && moved != l.Spec.Program {
		l.tell(EventNote, l.Spec.Program+" is gone, so "+moved+" is used")
		l.Spec.Program = moved
	}
}

// Real is where a folder of programs leads, or last led.
func (r Run) Real(folder string) string {
	if i := slices.IndexFunc(r.Shortcuts, func(s Shortcut) bool { return s.Folder == folder }); i >= 0 {
		return r.Shortcuts[i].Real
	}
	return folder
}

// Environ is the agent's environment, with any link on its PATH that is gone replaced by where it led.
func (a Agent) Environ(exists func(folder string) bool) Env {
	env := a.Spec.Environ()
	folders := filepath.SplitList(env.Get("PATH"))
	for i, folder := range folders {
		if target := a.Run.Real(folder); target != folder && !exists(folder) {
			folders[i] = target
			env = env.With(Var{"PATH", strings.Join(folders, ":")})
		}
	}
	return env
}
