package watch

// Terminals would tell when a process reads from its terminal, which macOS does not report.
type Terminals struct{}

// Watch reports that it cannot.
func (*Terminals) Watch(int, func()) (stop func(), ok bool) { return nil, false }

// Close does nothing.
func (*Terminals) Close() {}
