//go:build ruleguard

// Package lint holds the linter's checks for code that hides an effect.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

func hiddenWrite(m dsl.Matcher) {
	m.Match(
		`if $x = $_; $cond { $*_ }`, `if $x = $_; $cond { $*_ } else { $*_ }`, `if $x = $_; $cond { $*_ } else if $*_ { $*_ }`,
		`if $*_, $x = $_; $cond { $*_ }`, `switch $x = $_; $cond { $*_ }`,
	).Where(!m["x"].Type.Is("error") || !m["cond"].Contains(`$x`)).
		Report("this header hides a write; give it a line of its own")
	m.Match(
		`if $_ += $_; $_ { $*_ }`, `if $_ -= $_; $_ { $*_ }`, `if $_++; $_ { $*_ }`, `if $_--; $_ { $*_ }`,
		`if $_($*_); $_ { $*_ }`, `switch $_ = $_; { $*_ }`,
	).Report("this header hides an effect; give it a line of its own")
}

func tupleAssignment(m dsl.Matcher) {
	m.Match(`$a, $b = $c, $d`).Where(m["a"].Text != m["d"].Text || m["b"].Text != m["c"].Text).
		Report("put one assignment on a line")
	m.Match(`$_, $_, $_ = $_, $_, $_`, `$_, $_ := $_, $_`, `$_, $_, $_ := $_, $_, $_`).Report("put one assignment on a line")
}

func mixedCondition(m dsl.Matcher) {
	m.Match(`$_ && $_ || $_`, `$_ || $_ && $_`, `($_ || $_) && $_`, `$_ && ($_ || $_)`).
		Report("name a part of a condition that mixes && and ||")
}
