package core

import (
	"slices"
	"strings"
	"time"
)

// LinkFault is why ssh could not reach a host's waterbear.
type LinkFault struct {
	// Said is ssh's own words, and Advice what a person can do.
	Said, Advice string
}

func (f LinkFault) Error() string { return strings.TrimSpace(f.Said + " " + f.Advice) }

// FaultOf reads what ssh and the far shell printed, and their exit status.
func FaultOf(host, said string, status int) LinkFault {
	const notFound = 127
	f := LinkFault{Said: Excerpt(said, 400)}
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(said, w) })
	}
	switch {
	case says("Host key verification failed"):
		f.Said = "Host key verification failed."
		f.Advice = "ssh has a question about its host key. Answer it in a terminal: waterbear host add " + host
	case says("Permission denied", "Too many authentication failures"):
		f.Advice = "If ssh needs a passphrase, give it to ssh-add. Then run: waterbear host add " + host
	case status == notFound:
		f.Advice = "waterbear is not installed there. Install its package, or run `make install` in its source, on " + host + "."
	case says(`there is no command "_serve"`):
		f.Said = "Its waterbear is too old to be a host."
		f.Advice = "Upgrade waterbear on " + host + "."
	}
	return f
}

// Retry is how long to wait after this many failures in a row. What needs a person is hardly
// tried again, since a server bans those who keep offering a key that it refuses.
func (f LinkFault) Retry(failures int) time.Duration {
	if f.Advice != "" {
		return time.Hour
	}
	return min(time.Second<<min(failures, 6)/2, 30*time.Second)
}
