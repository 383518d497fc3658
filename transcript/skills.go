package transcript

import (
	"path"
	"strings"
)

// Skill returns the skill or custom command that a row loads: its folder where the row has that, or else its name.
func (r *Row) Skill() (name, folder string) {
	const opening = "Base directory for this skill: "
	raw := r.message.Raw
	start := raw[:min(len(raw), 200)]
	switch {
	case r.Sidechain:
	case r.Type == "user" && r.Meta && strings.Contains(start, opening):
		line, _, _ := strings.Cut(r.Text(), "\n")
		folder = strings.Clone(strings.TrimSpace(strings.TrimPrefix(line, opening)))
		return path.Base(folder), folder
	case r.Type == "user" && strings.Contains(start, "<command-message>"):
		return strings.Clone(strings.TrimPrefix(between(r.Text(), "command-name"), "/")), ""
	case r.Type == "assistant" && strings.Contains(raw, `"name":"Skill"`):
		return strings.Clone(r.message.Get(`content.#(name=="Skill").input.skill`).Str), ""
	}
	return "", ""
}
