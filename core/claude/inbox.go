package claude

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"strings"
	"time"
)

type inboxLine struct {
	Type    string `json:"type"`
	Message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
}

// InboxRetry is how long the inbox takes to accept a message again after a burst.
const InboxRetry = 2100 * time.Millisecond

// Post hands a session a message through its inbox socket, which leaves drafts and dialogs
// alone. There is no acknowledgement. The inbox drops a message that equals the one before,
// so serial must differ by one from the last call's.
func Post(ctx context.Context, socket, text string, serial int) error {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	line := inboxLine{Type: "user"}
	line.Message.Role, line.Message.Content = "user", text+strings.Repeat(" ", serial%2)
	return errors.Join(conn.SetDeadline(time.Now().Add(time.Second)), json.NewEncoder(conn).Encode(line), conn.Close())
}

// Received reports whether a prompt in the transcript is this posted message. Claude Code
// rewrites tags that could pass for its own, so text is compared only up to the first.
func Received(prompt, text string) bool {
	text, _, tagged := strings.Cut(text, "<")
	_, after, found := strings.Cut(prompt, strings.TrimSpace(text))
	after = strings.TrimLeft(after, " ")
	return found && (tagged || after == "" || after[0] == '\n')
}
