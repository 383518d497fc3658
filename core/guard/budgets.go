package guard

import (
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/core/machine/home"
)

// warned is the budgets that a person has been told about today.
type warned struct {
	Day  time.Time `json:"day"`
	Keys []string  `json:"keys"`
}

func (c *chores) checkBudgets() {
	g := c.g
	budget := c.g.Config().Budget
	if len(budget.Agents)+len(budget.Models) == 0 {
		c.meter = nil
		return
	}
	today := usage.Midnight(g.Now(), 0)
	if c.meter == nil || !c.meter.Since.Equal(today) {
		c.meter = &usage.Meter{Since: today}
	}
	for _, dir := range g.claudeDirs() {
		c.meter.Read(dir)
	}
	var told warned
	file := g.Home.Path("budgets.json")
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &told) != nil || !told.Day.Equal(today) {
		told = warned{Day: today}
	}
	for _, over := range usage.Exceeded(c.meter.Rows(g.records().Agents), budget) {
		if slices.Contains(told.Keys, over.Key) {
			continue
		}
		told.Keys = append(told.Keys, over.Key)
		data, _ := json.Marshal(told)
		if err := home.Write(file, data); err != nil {
			slog.Warn("a budget alert was not stored, so it may be repeated", "err", err)
		}
		g.alert(core.Event{Agent: over.Agent, Text: core.Text(over.Text)})
	}
}
