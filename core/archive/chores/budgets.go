package chores

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"waterbear/core"
	"waterbear/core/archive/usage"
	"waterbear/core/codec"
	"waterbear/core/machine/home"
	"waterbear/core/machine/store"
)

// warned is the budgets that a person has been told about today.
type warned struct {
	Day  time.Time `json:"day"`
	Keys []string  `json:"keys"`
}

func (c *Chores) checkBudgets(context.Context) {
	budget := c.Config().Budget
	if len(budget.Agents)+len(budget.Models) == 0 {
		c.meter = nil
		return
	}
	today := usage.Midnight(c.Now(), 0)
	if c.meter == nil || !c.meter.Since.Equal(today) {
		c.meter = &usage.Meter{Since: today}
	}
	for _, dir := range c.claudeDirs() {
		c.meter.Read(dir)
	}
	var told warned
	file := c.Home.Path("budgets.json")
	if data, err := os.ReadFile(file); err != nil || codec.Unmarshal(data, &told) != nil || !told.Day.Equal(today) {
		told = warned{Day: today}
	}
	for _, over := range usage.Exceeded(c.meter.Rows(store.Store{Home: c.Home}.WithAllPins(c.Records().Agents)), budget) {
		if slices.Contains(told.Keys, over.Key) {
			continue
		}
		told.Keys = append(told.Keys, over.Key)
		data, _ := codec.Marshal(told)
		if err := home.Write(file, data); err != nil {
			slog.Warn("a budget alert was not stored, so it may be repeated", "err", err)
		}
		c.Board.Alert(core.Event{Agent: over.Agent, Text: core.Text(over.Text)})
	}
}
