package transcript

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var resetText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`limit reached\|(\d+)|resets (?:([A-Z][a-z]{2}(?: \d{1,2})?),? (?:at )?)?(\d{1,2})(:\d\d)?([ap]m)(?: \(([^)]+)\))?`)
})

// ResetTime reads when a usage limit ends from its message, which was written at the given
// time. It returns zero if the message does not say.
func ResetTime(text string, at time.Time) time.Time {
	m := resetText().FindStringSubmatch(text)
	if m == nil {
		return time.Time{}
	}
	if epoch, err := strconv.ParseInt(m[1], 10, 64); err == nil {
		return time.Unix(epoch, 0)
	}
	day := m[2]
	clock, err := time.Parse("3:04pm", m[3]+cmp.Or(m[4], ":00")+m[5])
	if err != nil {
		return time.Time{}
	}
	zone, err := time.LoadLocation(cmp.Or(m[6], "Local"))
	if err != nil {
		return time.Time{}
	}
	layout := "Mon"
	if strings.Contains(day, " ") {
		layout = "Jan 2"
	}
	at = at.In(zone)
	for ahead := range 367 {
		t := time.Date(at.Year(), at.Month(), at.Day()+ahead, clock.Hour(), clock.Minute(), 0, 0, zone)
		rightDay := day == "" || t.Format(layout) == day
		if t.After(at) && rightDay {
			return t
		}
	}
	return time.Time{}
}
