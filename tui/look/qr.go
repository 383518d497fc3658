package look

import (
	"fmt"
	"strings"

	"rsc.io/qr"

	"waterbear/core"
)

// QR draws an agent's link, two rows to a line. Its colours are fixed, since a camera needs dark on light.
func QR(v core.AgentView) ([]string, error) {
	const margin = 2
	if v.Remote != core.Connected {
		return nil, fmt.Errorf("%s has no link to show, since Remote Control is %s. %s", v.Name, v.Remote, v.RemoteDetail)
	}
	code, err := qr.Encode(string(v.RemoteDetail), qr.L)
	if err != nil {
		return nil, err
	}
	var lines []string
	for y := -margin; y < code.Size+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < code.Size+margin; x++ {
			line.WriteString(halves(code.Black(x, y), code.Black(x, y+1)))
		}
		lines = append(lines, "\x1b[38;5;16;48;5;231m"+line.String()+"\x1b[m")
	}
	return lines, nil
}

func halves(top, bottom bool) string {
	switch {
	case top && bottom:
		return "█"
	case top:
		return "▀"
	case bottom:
		return "▄"
	}
	return " "
}
