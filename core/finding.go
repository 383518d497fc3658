package core

import (
	"fmt"
	"regexp"
	"strings"
)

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

// Shared makes one finding of those that say the same about several agents.
func Shared(findings []Finding) (merged []Finding) {
	const shown = 4
	var agents [][]string
	at := map[Finding]int{}
	for _, f := range findings {
		same := f
		same.Agent = ""
		if f.Agent != "" && f.Level != Fine {
			same.Fix = Text(withoutName(string(f.Fix), string(f.Agent)))
			if i, seen := at[same]; seen {
				agents[i] = append(agents[i], string(f.Agent))
				merged[i].Fix = same.Fix
				continue
			}
			at[same] = len(merged)
		}
		merged = append(merged, f)
		agents = append(agents, []string{string(f.Agent)})
	}
	for i, names := range agents {
		if len(names) < 2 {
			continue
		}
		who := strings.Join(names[:min(len(names), shown)], ", ")
		if len(names) > shown {
			who += fmt.Sprintf(" and %d more", len(names)-shown)
		}
		merged[i].Agent = Text(Count(len(names), "agent"))
		merged[i].Text += " (" + who + ")"
	}
	return merged
}

// withoutName puts NAME for the agent in the commands of a fix.
func withoutName(fix, name string) string {
	return regexp.MustCompile(`(waterbear \w+) `+regexp.QuoteMeta(name)+`\b`).ReplaceAllString(fix, "$1 NAME")
}
