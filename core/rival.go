package core

import "fmt"

// Rival is an agent of another state folder that pins the same conversation.
type Rival struct {
	Name, Folder string
	// Running means that it has a body, and Kept that a guard will give it one.
	Running, Kept bool
	// Senior means that its pin is the older.
	Senior bool
}

// Blocks reports whether the rival has the conversation, or the better claim to it.
func (r Rival) Blocks() bool {
	comesFirst := r.Kept && r.Senior
	return r.Running || comesFirst
}

func (r Rival) String() string {
	return fmt.Sprintf("%s, of the state folder %s, keeps this conversation; to take it over, first run: WATERBEAR_HOME=%[2]s waterbear uninstall %[1]s --stop", r.Name, r.Folder)
}
