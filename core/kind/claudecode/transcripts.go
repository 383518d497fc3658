package claudecode

import (
	"errors"
	"io/fs"

	"waterbear/core"
	"waterbear/core/kind/claude"
	"waterbear/transcript"
)

// Locate implements kind.Transcripts.
func (*Kind) Locate(a core.Agent, pin core.Pin) (string, bool) { return claude.TranscriptOf(a, pin) }

// Expected implements kind.Transcripts.
func (*Kind) Expected(a core.Agent, pin core.Pin) string { return claude.ExpectedTranscript(a, pin) }

func openPinned(a core.Agent) (transcript.File, error) {
	path, _ := claude.TranscriptOf(a, a.Pin)
	return transcript.Open(path)
}

// LastAnswer implements kind.Transcripts.
func (*Kind) LastAnswer(a core.Agent) (string, error) {
	f, err := openPinned(a)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	answer, err := f.LastAnswer()
	return core.Clean(answer.Text), err
}

// Page implements kind.Transcripts.
func (*Kind) Page(a core.Agent, s transcript.Range) (transcript.Page, error) {
	f, err := openPinned(a)
	if errors.Is(err, fs.ErrNotExist) {
		return transcript.Page{}, nil
	} else if err != nil {
		return transcript.Page{}, err
	}
	defer f.Close()
	return f.Page(s)
}
