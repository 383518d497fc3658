package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/renameio/v2"

	"waterbear/core/machine/home"
)

const (
	indexName = "index.md"
	opening   = "<!-- waterbear:"
	closing   = "<!-- /waterbear -->"
	// idStart is as much of an id as people and other tools usually write down.
	idStart = 8
)

// vault is the user's folder of notes, which is searched at most once in a run.
type vault struct {
	folder string
	// ours maps a conversation to its note. mentioned holds the ids in everything else.
	ours      map[string]string
	mentioned map[string]bool
	// indexed holds the conversations that have a line, and lines the ones to add.
	indexed map[string]bool
	lines   []string
}

func marker(id string) string { return opening + id + " -->" }

func (v *vault) search() {
	if v.ours != nil {
		return
	}
	v.ours = map[string]string{}
	v.mentioned = map[string]bool{}
	v.indexed = map[string]bool{}
	_ = filepath.WalkDir(v.folder+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && path != v.folder+"/" {
			return fs.SkipDir
		}
		if strings.EqualFold(filepath.Ext(path), ".md") {
			text, _ := home.ReadText(path)
			v.learn(path, string(text))
		}
		return nil
	})
}

func (v *vault) learn(path, text string) {
	if _, rest, ok := strings.Cut(text, opening); ok && strings.Contains(rest, closing) {
		id, _, _ := strings.Cut(rest, " ")
		v.ours[id] = path
		return
	}
	for line := range strings.Lines(text) {
		if _, rest, ok := strings.Cut(line, opening); ok {
			id, _, _ := strings.Cut(rest, " ")
			v.indexed[id] = true
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.Is(unicode.ASCII_Hex_Digit, r) }) {
			if len(word) == idStart {
				v.mentioned[strings.ToLower(word)] = true
			}
		}
	}
}

// put writes our part of a conversation's note, unless the user has logged it themselves.
func (v *vault) put(c *conversation, body string) (Entry, error) {
	id := c.print.ID
	old, _ := home.ReadText(c.Note)
	if !strings.Contains(string(old), marker(id)) { // it is new, or has been moved
		v.search()
		c.Note = v.ours[id]
		old, _ = home.ReadText(c.Note)
	}
	entry := Entry{SessionID: id, New: c.Note == ""}
	if entry.New {
		// A note that was once written and is now gone was removed on purpose.
		if c.Body != "" || v.mentioned[id[:min(len(id), idStart)]] {
			return Entry{}, nil
		}
		day := c.print.Born.Local().Format(time.DateOnly)
		name := day + "-" + slug(titleOf(c.print))
		if home.Exists(filepath.Join(v.folder, name+".md")) {
			name += "-" + id
		}
		c.Note = filepath.Join(v.folder, name+".md")
		if !v.indexed[id] {
			title := strings.NewReplacer("[", `\[`, "]", `\]`, "<", `\<`).Replace(titleOf(c.print))
			v.lines = append(v.lines, fmt.Sprintf("- %s [%s](%s.md) %s\n", day, title, name, marker(id)))
		}
	}
	if err := save(c.Note, merge(string(old), id, c.Body, body)); err != nil {
		return Entry{}, err
	}
	entry.Note = c.Note
	c.Body = body
	return entry, nil
}

// merge replaces our part of a note. Lines that the user typed into it move to just below it.
func merge(note, id, was, body string) string {
	before, rest, _ := strings.Cut(note, marker(id))
	inside, after, _ := strings.Cut(rest, closing)
	if note == "" {
		after = "\n"
	}
	known := strings.Split(was+body, "\n")
	for i := range known {
		known[i] = strings.TrimSpace(known[i])
	}
	var theirs strings.Builder
	for line := range strings.Lines(inside) {
		if !slices.Contains(known, strings.TrimSpace(line)) {
			theirs.WriteString("\n" + strings.TrimRight(line, "\r\n"))
		}
	}
	return before + marker(id) + "\n" + body + closing + theirs.String() + after
}

func (v *vault) saveIndex() error {
	if len(v.lines) == 0 {
		return nil
	}
	path := filepath.Join(v.folder, indexName)
	old, err := home.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		old = []byte("# Conversations\n\n")
	} else if err != nil {
		return err
	}
	if len(old) > 0 && old[len(old)-1] != '\n' {
		old = append(old, '\n')
	}
	slices.Sort(v.lines)
	return save(path, string(old)+strings.Join(v.lines, ""))
}

func save(path, text string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, os.ErrNotExist) {
		return home.WriteQuickly(path, []byte(text)) // there is nothing yet that a power cut could take
	} else if err != nil {
		return err
	}
	return renameio.WriteFile(resolved, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(resolved)))
}

// slug keeps the letters and digits of any script, in a length that every file system takes.
func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	runes := []rune(strings.Join(words, "-"))
	if len(runes) == 0 {
		return "conversation"
	}
	return strings.TrimRight(string(runes[:min(len(runes), 48)]), "-")
}
