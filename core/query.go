package core

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Query is what a search asks for: words and quoted phrases, folded, of which a conversation must have all.
type Query []string

// ParseQuery reads a query as it is typed. A quote that is not closed runs to the end.
func ParseQuery(text string) (q Query) {
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(text), `"`)
	for i, part := range parts {
		folded := string(Fold(nil, part))
		if quoted := i%2 == 1; !quoted {
			q = append(q, strings.Fields(folded)...)
		} else if phrase := strings.TrimSpace(folded); phrase != "" {
			q = append(q, phrase)
		}
	}
	return q
}

// Fold appends a text in lower case, with one space for each run of white space.
func Fold(to []byte, text string) []byte {
	to = slices.Grow(to, len(text))
	space := false
	for _, r := range text {
		wasSpace := space
		space = false
		switch {
		case r >= 'A' && r <= 'Z':
			to = append(to, byte(r)+'a'-'A')
		case r > ' ' && r < utf8.RuneSelf:
			to = append(to, byte(r))
		case r != ' ' && !unicode.IsSpace(r):
			to = utf8.AppendRune(to, unicode.ToLower(r))
		case wasSpace:
			space = true
		default:
			to = append(to, ' ')
			space = true
		}
	}
	return to
}

// Passage is the place in a conversation where a query was found.
type Passage struct {
	From string `json:"from"`
	Time Time   `json:"time"`
	Text string `json:"text"`
	// Marks are the starts and ends of the matches in Text, in bytes.
	Marks [][2]int `json:"marks"`
	// Offset is where its row starts in the transcript.
	Offset int64 `json:"offset"`
}

// Passage cuts a message down to the surroundings of its first match.
func (q Query) Passage(message string) Passage {
	const before, length = 40, 200
	message = strings.TrimSpace(message)
	folded := Fold(nil, message)
	first := len(folded)
	for _, term := range q {
		if at := bytes.Index(folded, []byte(term)); at >= 0 {
			first = min(first, at)
		}
	}
	start := skip(message, utf8.RuneCount(folded[:first])-before)
	end := start + skip(message[start:], length)
	text := Line(message[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(message) {
		text += "…"
	}
	return Passage{Text: text, Marks: q.marks(text)}
}

// skip returns the offset after some characters, counting a run of white space as one, as Fold does.
func skip(text string, characters int) int {
	wasSpace := false
	for at, r := range text {
		space := unicode.IsSpace(r)
		if !space || !wasSpace {
			characters--
		}
		if characters < 0 {
			return at
		}
		wasSpace = space
	}
	return len(text)
}

// marks finds the terms in a text that is on one line, where folding keeps the number of characters.
func (q Query) marks(text string) [][2]int {
	marks := [][2]int{}
	folded := string(Fold(nil, text))
	for at := 0; folded != ""; {
		_, size := utf8.DecodeRuneInString(folded)
		i := slices.IndexFunc(q, func(term string) bool { return strings.HasPrefix(folded, term) })
		if i >= 0 {
			size = len(q[i])
		}
		start := at
		for range folded[:size] {
			_, width := utf8.DecodeRuneInString(text[at:])
			at += width
		}
		if i >= 0 {
			marks = append(marks, [2]int{start, at})
		}
		folded = folded[size:]
	}
	return marks
}
