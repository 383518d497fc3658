package store

import (
	"os"
	"path/filepath"

	"waterbear/core"
	"waterbear/core/machine/home"
	"waterbear/core/machine/proc"
)

// A user can have several state folders, whose guards must not give one conversation two bodies.
// Each but the usual one is listed, as a link, in a place that depends on the home folder alone.

func (s Store) usualFolder() string { return filepath.Join(s.User, ".local", "state", "waterbear") }

func (s Store) folderList() string { return s.usualFolder() + "-folders" }

// Announce lists this state folder for the user's other guards.
func (s Store) Announce() error {
	link := filepath.Join(s.folderList(), s.Tag())
	if _, err := os.Lstat(link); err == nil || s.State == s.usualFolder() {
		return nil
	}
	if err := os.MkdirAll(s.folderList(), 0o700); err != nil {
		return err
	}
	return os.Symlink(s.State, link)
}

func (s Store) otherFolders() (others []Store) {
	folders := []string{s.usualFolder()}
	links, _ := os.ReadDir(s.folderList())
	for _, link := range links {
		if folder, err := os.Readlink(filepath.Join(s.folderList(), link.Name())); err == nil {
			folders = append(folders, folder)
		}
	}
	own, _ := os.Stat(s.State)
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil && !os.SameFile(info, own) {
			others = append(others, Store{home.Home{User: s.User, State: folder}})
		}
	}
	return others
}

// Rival finds an agent of another state folder that has a claim to the pinned conversation.
func (s Store) Rival(pin core.Pin) core.Rival {
	if pin.ID == "" {
		return core.Rival{}
	}
	for _, other := range s.otherFolders() {
		all, _ := other.LoadAll() // a folder that cannot be read has no guard either
		for _, a := range all.Installed() {
			if a.Pin.ID != pin.ID {
				continue
			}
			_, guarded := proc.Holder(other.GuardLock())
			b := a.Run.Body
			launching := guarded && b.Phase == core.PhaseLaunching
			tied := a.Pin.Since.Equal(pin.Since) && other.State < s.State
			r := core.Rival{
				Name: a.Name, Folder: other.State, Running: launching || proc.Alive(b.Process), Kept: guarded && a.Want == core.WantRunning,
				Senior: a.Pin.Since.Before(pin.Since) || tied,
			}
			if r.Blocks() {
				return r
			}
		}
	}
	return core.Rival{}
}
