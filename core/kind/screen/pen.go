package screen

import (
	"strconv"
	"strings"
)

// pen is the style in force.
type pen struct {
	bold, dim, italic, reverse bool
	foreground, background     string
}

func (p *pen) apply(params string) {
	for codes := strings.Split(params, ";"); len(codes) > 0; {
		code, _ := strconv.Atoi(strings.Split(codes[0], ":")[0])
		n := 1
		colour := code == 38 || code == 48 || code == 58
		if colour && len(codes) > 1 && !strings.Contains(codes[0], ":") {
			n = 3
			if codes[1] == "2" {
				n = 5
			}
		}
		n = min(n, len(codes))
		p.set(code, strings.Join(codes[:n], ";"))
		codes = codes[n:]
	}
}

func (p *pen) set(code int, whole string) {
	switch {
	case code == 0:
		*p = pen{}
	case code == 1:
		p.bold = true
	case code == 2:
		p.dim = true
	case code == 22:
		p.bold = false
		p.dim = false
	case code == 3 || code == 23:
		p.italic = code == 3
	case code == 7 || code == 27:
		p.reverse = code == 7
	case code/10 == 3 || code/10 == 9:
		p.foreground = whole
	case code/10 == 4 || code/10 == 10:
		p.background = whole
	}
}

// String is the sequence that selects the style.
func (p pen) String() string {
	var params strings.Builder
	params.WriteString("0")
	for _, part := range []struct {
		on   bool
		code string
	}{{p.bold, "1"}, {p.dim, "2"}, {p.italic, "3"}, {p.reverse, "7"}, {p.foreground != "", p.foreground}, {p.background != "", p.background}} {
		if part.on {
			params.WriteString(";" + part.code)
		}
	}
	return "\x1b[" + params.String() + "m"
}
