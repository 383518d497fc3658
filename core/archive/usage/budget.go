package usage

import (
	"fmt"
	"strings"

	"waterbear/core"
	"waterbear/core/machine/config"
)

// Excess is a daily budget that has been passed.
type Excess struct {
	// Key is the same for as long as it is the same budget.
	Key   string
	Agent core.Text
	Text  string
}

// Exceeded checks one day's rows. A model's budget covers every model whose name contains its key.
func Exceeded(rows []Row, b config.Budget) (over []Excess) {
	check := func(key string, agent core.Text, limit uint64, counts func(Row) bool) {
		var used int64
		for _, r := range rows {
			if counts(r) {
				used += r.Sum
			}
		}
		if limit > 0 && uint64(used) > limit {
			over = append(over, Excess{key, agent, fmt.Sprintf("%s has used %s tokens today, past its daily budget of %s", key, core.Compact(used), core.Compact(int64(limit)))})
		}
	}
	for name, limit := range b.Agents {
		check("agent "+name, core.Text(name), limit, func(r Row) bool { return string(r.Agent) == name })
	}
	for name, limit := range b.Models {
		check("model "+name, "", limit, func(r Row) bool { return strings.Contains(string(r.Model), strings.ToLower(name)) })
	}
	return over
}
