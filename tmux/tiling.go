package tmux

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Tiling is how a window is split.
type Tiling struct {
	// Layout is what Arrange takes.
	Layout string
	// Panes are in the order in which Arrange fills it, which from tmux 3.7 is not always the listed one.
	Panes []string
}

var cell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+x\d+,-?\d+,-?\d+,(\d+)`) })

// TilingOf reads Pane.Layout. It leaves out floating panes, which tmux 3.7 prints but does not take back.
func TilingOf(layout string) (t Tiling) {
	_, cells, _ := strings.Cut(layout, ",")
	cells, floating, _ := strings.Cut(cells, "<")
	floats := cell().FindAllString(floating, -1)
	cells = cell().ReplaceAllStringFunc(cells, func(one string) string {
		if slices.Contains(floats, one) {
			return "!"
		}
		t.Panes = append(t.Panes, "%"+one[strings.LastIndexByte(one, ',')+1:])
		return one
	})
	cells = strings.ReplaceAll(strings.ReplaceAll(cells, ",!", ""), "!,", "")
	var sum uint16
	for _, b := range []byte(cells) {
		sum = bits.RotateLeft16(sum, -1) + uint16(b)
	}
	t.Layout = fmt.Sprintf("%04x,%s", sum, cells)
	return t
}
