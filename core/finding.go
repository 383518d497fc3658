package core

// Level says how much a finding matters.
type Level string

// Only a Problem makes `doctor` fail.
const (
	Fine    Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Finding is the result of one of doctor's checks.
type Finding struct {
	Level Level  `json:"level"`
	Agent Text   `json:"agent"`
	Check string `json:"check"`
	Text  string `json:"text"`
	Fix   Text   `json:"fix"`
}

// Findings collects the results of checks.
type Findings struct {
	List []Finding
	// Agent is whom the next ones are about, or empty for the machine.
	Agent string
}

// Add notes a result and its fix.
func (f *Findings) Add(level Level, check, text, fix string) {
	f.List = append(f.List, Finding{level, Text(f.Agent), check, Line(text), Text(Line(fix))})
}
