package core

// Frame is one picture of a body's screen.
type Frame struct {
	// Text has its colours, and no other control sequence.
	Text string
	// Cursor is nil while the program hides it.
	Cursor *Cell `json:",omitzero"`
}

// Cell is a place on a screen, counted from 0 at the top left.
type Cell struct{ X, Y int }
