package backup

import (
	"path"
	"slices"
	"strings"
	"time"
)

// git's file modes.
const (
	plainMode = "100644"
	execMode  = "100755"
	linkMode  = "120000"
)

// These stand in paths for what is no file of Claude Code's folder. No real name is a control character alone.
const (
	// emptyMarker is in an empty folder, which git cannot hold and a clone needs.
	emptyMarker = "\x00"
	// linkedMarker goes before a path once for each link that it leads through, since git cannot hold a link and its files under one name.
	linkedMarker = "\x01"
	// serversPath is the MCP servers of .claude.json.
	serversPath = "\x02"
)

// storedMarkers has each marker as git holds it. A real name that starts with % gets another.
var storedMarkers = [][2]string{{emptyMarker, "%"}, {linkedMarker, "%linked"}, {serversPath, "%mcp-servers.json"}}

// File is one file of a snapshot.
type File struct {
	Path, Mode string
	// Blob is git's id of its content.
	Blob string
	// stored is its path as git lists it.
	stored   string
	size     int64
	modified time.Time
}

// Name is its path in Claude Code's folder.
func (f File) Name() string {
	if f.Path == serversPath {
		return "the MCP servers in .claude.json"
	}
	return strings.ReplaceAll(f.Path, linkedMarker+"/", "")
}

func (f File) linked() bool { return strings.HasPrefix(f.Path, linkedMarker) }

// internal reports whether a file is part of a nested clone's own history, or a marker.
func (f File) internal() bool {
	return slices.Contains(strings.Split(f.Path, "/"), ".git") || path.Base(f.Path) == emptyMarker
}

// stored is a path as git holds it. git refuses .git in a tree, so that gets a % in front too.
func stored(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if strings.EqualFold(part, ".git") || strings.HasPrefix(part, "%") {
			parts[i] = "%" + part
		}
		for _, marker := range storedMarkers {
			if part == marker[0] {
				parts[i] = marker[1]
			}
		}
	}
	return strings.Join(parts, "/")
}

func unstored(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = strings.TrimPrefix(part, "%")
		for _, marker := range storedMarkers {
			if part == marker[1] {
				parts[i] = marker[0]
			}
		}
	}
	return strings.Join(parts, "/")
}
