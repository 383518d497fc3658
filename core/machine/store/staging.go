package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"waterbear/core"
	"waterbear/core/machine/home"
)

// Staging is the folder in which a move's files wait, until the conversation has been handed over.
type Staging string

// Staging returns the folder of a move.
func (s Store) Staging(move string) (Staging, error) {
	if !core.IsUUID(move) {
		return "", fmt.Errorf("%q is not the id of a move", move)
	}
	return Staging(s.Path("arriving", move)), nil
}

// Discard drops the files of a move that has ended.
func (s Store) Discard(move string) {
	if staging, err := s.Staging(move); err == nil {
		_ = os.RemoveAll(string(staging)) // at worst, they take up room
	}
}

// Files is the folder of its files.
func (s Staging) Files() string { return filepath.Join(string(s), "files") }

func (s Staging) seal() string { return filepath.Join(string(s), "verified") }

// Verified reports whether all of its files have come, whole.
func (s Staging) Verified() bool { return home.Exists(s.seal()) }

func (s Staging) path(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is not the name of a conversation's file", name)
	}
	return filepath.Join(s.Files(), name), nil
}

// Write stores a part of a file, which then ends there.
func (s Staging) Write(name string, offset int64, data []byte) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(s.seal()), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteAt(data, offset)
	return errors.Join(err, f.Truncate(offset+int64(len(data))), f.Close())
}

// Verify lists the files that are not whole. If there are none, all would survive a power cut.
func (s Staging) Verify(files []core.Luggage) (lacking []core.Luggage, err error) {
	for _, f := range files {
		path, err := s.path(f.Name)
		if err != nil {
			return nil, err
		}
		if sum, _ := home.Sum(path, f.Size+1); sum != f.Sum || sum == "" { // one that is missing has none
			lacking = append(lacking, f)
		} else if err := errors.Join(os.Chtimes(path, f.Modified, f.Modified), flush(path), flush(filepath.Dir(path))); err != nil {
			return nil, err
		}
	}
	if len(lacking) > 0 {
		return lacking, nil
	}
	return nil, home.Write(s.seal(), nil)
}

func flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
