package mock

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/tidwall/gjson"
)

// Status is that of a remote session.
type Status string

// The statuses.
const (
	Active   Status = "active"
	Archived Status = "archived"
	Deleted  Status = "deleted"
)

// Session is one remote session, as the app would list it.
type Session struct {
	ID, Title string
	Status    Status
	// Epoch counts its connections. A worker of an earlier one is turned away.
	Epoch int64
	// outbox has what the phone has sent and no stream has carried. sent numbers the rest.
	outbox []string
	sent   int
}

// Sessions lists them, the oldest first.
func (c *Cloud) Sessions() (all []Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		all = append(all, *s)
	}
	return all
}

// Edit acts on the newest session with a title, as another device would, and reports whether there is one.
func (c *Cloud) Edit(title string, edit func(*Session)) (found bool) {
	c.change(func() {
		for _, s := range slices.Backward(c.sessions) {
			if s.Title == title && !found {
				edit(s)
				found = true
			}
		}
	})
	return found
}

// Say sends a message from the phone.
func (c *Cloud) Say(title, text string) bool {
	message := fmt.Sprintf(`{"type":"user","client_platform":"ios","uuid":%q,"message":{"role":"user","content":%s}}`, uuid.New().String(), quote(text))
	return c.Edit(title, func(s *Session) { s.outbox = append(s.outbox, message) })
}

// session finds the one in a path, or makes one, and returns what is asked of it.
func (c *Cloud) session(path string) (s *Session, action string) {
	_, rest, _ := strings.Cut(path, "/sessions")
	name, action, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	_, id, _ := strings.Cut(name, "_")
	if i := slices.IndexFunc(c.sessions, func(s *Session) bool { return s.ID == id }); i >= 0 {
		return c.sessions[i], action
	}
	s = &Session{ID: cmp.Or(id, "01"+rand.Text()[:22]), Status: Active}
	c.sessions = append(c.sessions, s)
	return s, action
}

func (c *Cloud) remote(w http.ResponseWriter, r *http.Request, f Faults) {
	raw, _ := io.ReadAll(r.Body)
	switch {
	case f.LinkStatus != 0:
		refuse(w, f.LinkStatus, "api_error", "")
		return
	case strings.HasSuffix(r.URL.Path, "/sessions") && r.Method != http.MethodPost:
		answer(w, http.StatusOK, `{"data":[]}`)
		return
	}
	var streamed *Session
	c.change(func() {
		s, action := c.session(r.URL.Path)
		if s.act(w, action, gjson.ParseBytes(raw), f) {
			streamed = s
		}
	})
	if streamed != nil {
		c.stream(w, r, streamed)
	}
}

// act answers a request, unless it is for the stream.
func (s *Session) act(w http.ResponseWriter, action string, body gjson.Result, f Faults) (stream bool) {
	epoch := body.Get("worker_epoch")
	s.Title = cmp.Or(body.Get("title").Str, s.Title)
	switch {
	case s.Status == Deleted:
		refuse(w, http.StatusNotFound, "not_found_error", "")
	case action == "archive":
		s.Status = Archived
		s.describe(w)
	case action == "unarchive":
		s.Status = Active
		s.describe(w)
	case action == "":
		s.describe(w)
	case s.Status != Active:
		refuse(w, http.StatusConflict, "conflict", "session_not_active")
	case epoch.Exists() && epoch.Int() != s.Epoch:
		refuse(w, http.StatusConflict, "conflict", "superseded_by_worker")
	case action == "worker/events/stream":
		return true
	case action == "bridge":
		s.Epoch++
		life := cmp.Or(f.Renewal, 4*time.Hour) + 5*time.Minute // which is how early Claude Code renews
		claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(life).Unix()))
		answer(w, http.StatusOK, fmt.Sprintf(`{"api_base_url":"https://api.anthropic.com","worker_epoch":%d,"expires_in":%.0f,"worker_jwt":"e30.%s.x"}`, s.Epoch, life.Seconds(), claims))
	default:
		answer(w, http.StatusOK, "{}")
	}
	return false
}

func (s *Session) describe(w http.ResponseWriter) {
	about := fmt.Sprintf(`"id":"cse_%s","status":%q,"title":%s`, s.ID, s.Status, quote(s.Title))
	answer(w, http.StatusOK, fmt.Sprintf(`{%s,"session":{%[1]s}}`, about))
}

// stream carries what the phone sends, until a fault or a newer connection ends it.
func (c *Cloud) stream(w http.ResponseWriter, r *http.Request, s *Session) {
	w.Header().Set("Content-Type", "text/event-stream")
	c.mu.Lock()
	epoch := s.Epoch
	c.mu.Unlock()
	for r.Context().Err() == nil {
		events, changed := c.take(s, epoch)
		if changed == nil {
			return
		}
		_, _ = io.WriteString(w, events+":keepalive\n\n") // the context ends if the client has gone
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
		case <-r.Context().Done():
		case <-time.After(10 * time.Second):
		}
	}
}

// take empties the outbox. changed is nil once the stream is over.
func (c *Cloud) take(s *Session, epoch int64) (events string, changed chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state.Offline || c.state.LinkStatus != 0 || s.Status != Active || s.Epoch != epoch {
		return "", nil
	}
	for _, payload := range s.outbox {
		s.sent++
		events += fmt.Sprintf("id: %d\nevent: client_event\n"+`data: {"sequence_num":%[1]d,"source":"client","event_type":"user","event_id":%s,"payload":%s}`+"\n\n",
			s.sent, gjson.Get(payload, "uuid").Raw, payload)
	}
	s.outbox = nil
	return events, c.changed
}
