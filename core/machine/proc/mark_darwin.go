package proc

// Mark does nothing: macOS does not show one process's resource limits to another.
func Mark(string) {}

// Unmark does nothing.
func Unmark() {}

// Marked reports that no process bears a mark.
func Marked(int, string) bool { return false }
