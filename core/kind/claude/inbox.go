package claude

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"waterbear/core"
	"waterbear/core/codec"
)

type inboxLine struct {
	Type    string `json:"type"`
	Message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
}

// Post hands a session a message through its inbox socket, which leaves drafts and dialogs
// alone. There is no acknowledgement. The inbox drops a message that equals the one before,
// so serial must differ by one from the last call's.
func Post(ctx context.Context, socket, text string, serial int) error {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	line := inboxLine{Type: "user"}
	line.Message.Role = "user"
	line.Message.Content = text + strings.Repeat(" ", serial%2)
	return errors.Join(conn.SetDeadline(time.Now().Add(time.Second)), codec.WriteLine(conn, line), conn.Close())
}

// Listening reports whether a session has read all that was posted to it. One whose socket is gone will read no more.
func Listening(ctx context.Context, socket string) bool {
	return Pulse(ctx, socket, 300*time.Millisecond) != core.PulseSilent
}

// Pulse asks a session for a sign of life. It takes connections in order, and closes an empty one.
func Pulse(ctx context.Context, socket string, wait time.Duration) core.Pulse {
	conn, err := (&net.Dialer{Timeout: wait}).DialContext(ctx, "unix", socket)
	if errors.Is(err, syscall.EAGAIN) { // its queue of connections is full
		return core.PulseSilent
	} else if err != nil {
		return core.PulseUnknown
	}
	defer conn.Close()
	err = errors.Join(conn.SetDeadline(time.Now().Add(wait)), conn.(*net.UnixConn).CloseWrite())
	if err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return core.PulseSilent
	}
	return core.PulseAnswered
}

// Inbound reads the user's crossSessionInbound setting. A project can only make it stricter.
func (s Sources) Inbound() core.Inbound {
	var inbound core.Inbound
	for _, l := range s.layers() {
		switch value := l.settings.Get("crossSessionInbound"); {
		case !value.Exists() || value.Str == "default":
		case value.Str != "accept": // Claude Code takes a value that it does not know for "hold"
			return core.InboundHold
		case l.source != "project" && l.source != "local":
			inbound = core.InboundAccept
		}
	}
	return inbound
}
