package claude

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/sjson"

	"waterbear/core"
)

const (
	addDir         = "--add-dir"
	foldersSetting = "permissions.additionalDirectories"
)

// FoldersOf says which folders an agent's arguments and settings files add.
func FoldersOf(a core.Agent) (f core.Folders) {
	for _, dir := range valuesOf(a.Spec.Args, addDir) {
		f.Arguments = append(f.Arguments, folderPath(a, dir))
	}
	for _, l := range SourcesOf(a).layers() {
		for _, dir := range l.settings.Get(foldersSetting).Array() {
			f.Settings = append(f.Settings, folderPath(a, dir.Str))
		}
	}
	return f
}

func folderPath(a core.Agent, dir string) string {
	return filepath.Clean(core.Expand(dir, a.Spec.Environ().Get("HOME"), a.Spec.Dir))
}

// WithFolders adds the folders that a person chose to a body's settings. As arguments, each would open a dialog.
func WithFolders(settings []byte, folders []string) (_ []byte, err error) {
	for _, dir := range folders {
		if err == nil {
			settings, err = sjson.SetBytes(settings, foldersSetting+".-1", dir)
		}
	}
	return settings, err
}

// chosenArgs is the agent's own arguments, as they yield to what a person chose in the session.
func chosenArgs(a core.Agent) (args []string) {
	c := a.Choices
	for _, o := range Options(a.Spec.Args) {
		switch {
		case o.Flag == "--settings", o.Flag == "--model" && c.Model != "", o.Flag == "--effort" && c.Effort != "":
		case o.Flag == addDir:
			args = append(args, folderArgs(a, o.Values)...)
		default:
			args = append(args, o.Words...)
		}
	}
	if c.Model != "" {
		args = append(args, "--model="+c.Model)
	}
	if c.Effort != "" {
		args = append(args, "--effort="+c.Effort)
	}
	return args
}

// folderArgs leaves to the settings a folder that a person has agreed to, and that would be asked about again.
func folderArgs(a core.Agent, dirs []string) (args []string) {
	for _, dir := range dirs {
		path := folderPath(a, dir)
		if !slices.Contains(a.Choices.Folders, path) || Trusted(EnvOf(a), path) {
			args = append(args, addDir, dir)
		}
	}
	return args
}
