package mock

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The made-up account.
const (
	AccountID      = "aaaaaaaa-0000-4000-8000-000000000001"
	OrganizationID = "aaaaaaaa-0000-4000-8000-000000000002"
	Email          = "nobody@example.invalid"
)

// Faults are what is wrong with the made-up claude.ai.
type Faults struct {
	Offline, DeadLogin, NoFeature bool
	// LinkStatus fails Remote Control alone. Renewal has new links renew themselves that often.
	LinkStatus int
	Renewal    time.Duration
	// Used is the share of the 5-hour window. A limit lasts until Reset, and is Weekly or of that window.
	Used   float64
	Reset  time.Time
	Weekly bool
}

// Cloud is a claude.ai login and Remote Control. What Claude Code does with each answer is
// real; which answer the real service would give is a guess.
type Cloud struct {
	// Refreshes counts the times that a login was exchanged for a new one.
	Refreshes atomic.Int64
	api       *API
	started   time.Time

	mu       sync.Mutex
	state    Faults
	sessions []*Session
	// changed is closed, and replaced, at every change.
	changed chan struct{}
}

// Login makes the mock's proxy answer for claude.ai. Call it before any agent starts.
func (a *API) Login() *Cloud {
	a.cloud = &Cloud{api: a, started: time.Now(), state: Faults{Used: 0.42}, changed: make(chan struct{})}
	return a.cloud
}

func (c *Cloud) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	close(c.changed)
	c.changed = make(chan struct{})
}

// Set changes the faults.
func (c *Cloud) Set(edit func(*Faults)) { c.change(func() { edit(&c.state) }) }

func (c *Cloud) faults() Faults {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

var scopes = []string{"user:profile", "user:inference", "user:sessions:claude_code"}

func token() string { return "sk-ant-oat01-made-up-" + rand.Text() }

// Credentials is the file that a new login leaves.
func Credentials(expires time.Time) string {
	return fmt.Sprintf(`{"claudeAiOauth":{"subscriptionType":"max","scopes":["%s"],"accessToken":%q,"refreshToken":%q,"expiresAt":%d,"refreshTokenExpiresAt":%d}}`,
		strings.Join(scopes, `","`), token(), token(), time.Now().Add(8*time.Hour).UnixMilli(), expires.UnixMilli())
}

func answer(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body)) // a client may go at any time
}

func refuse(w http.ResponseWriter, status int, kind, reason string) {
	answer(w, status, fmt.Sprintf(`{"type":"error","error":{"type":%q,"reason":%q,"message":"mock failure"}}`, kind, reason))
}

// ServeHTTP answers what comes through the proxy.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f := c.faults()
	switch path := r.URL.Path; {
	case f.Offline:
		panic(http.ErrAbortHandler)
	case strings.HasPrefix(path, "/api/eval/"):
		answer(w, http.StatusOK, fmt.Sprintf(`{"features":{"tengu_ccr_bridge":{"defaultValue":%t}}}`, !f.NoFeature))
	case path == "/v1/oauth/token" && f.DeadLogin:
		answer(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
	case path == "/v1/oauth/token":
		c.Refreshes.Add(1)
		answer(w, http.StatusOK, fmt.Sprintf(`{"expires_in":28800,"access_token":%q,"refresh_token":%q,"scope":%q}`, token(), token(), strings.Join(scopes, " ")))
	case f.DeadLogin && !strings.Contains(path, "/worker"): // an open link has a token of its own
		refuse(w, http.StatusUnauthorized, "authentication_error", "")
	case path == "/api/oauth/profile":
		answer(w, http.StatusOK, fmt.Sprintf(`{"organization":{"uuid":%q,"organization_type":"claude_max"},"account":{"uuid":%q,"email":%q}}`, OrganizationID, AccountID, Email))
	case strings.HasPrefix(path, "/v1/messages"):
		c.model(w, r, f)
	case strings.HasPrefix(path, "/v1/code/sessions") || strings.HasPrefix(path, "/v1/sessions"):
		c.remote(w, r, f)
	default:
		answer(w, http.StatusNotFound, "{}")
	}
}

// model adds the quota to a reply, or refuses under a limit.
func (c *Cloud) model(w http.ResponseWriter, r *http.Request, f Faults) {
	set := func(name, value string) { w.Header().Set("Anthropic-Ratelimit-Unified-"+name, value) }
	window := func(name string, used float64, reset time.Time) {
		set(name+"-Utilization", fmt.Sprint(used))
		set(name+"-Reset", fmt.Sprint(reset.Unix()))
		set("Reset", fmt.Sprint(reset.Unix()))
	}
	window("7d", 0.17, c.started.AddDate(0, 0, 3))
	window("5h", f.Used, c.started.Add(2*time.Hour))
	set("Representative-Claim", "five_hour")
	if !f.Reset.After(time.Now()) {
		set("Status", "allowed")
		c.api.serve(w, r)
		return
	}
	if f.Weekly {
		set("Representative-Claim", "seven_day")
		window("7d", 1, f.Reset)
	} else {
		window("5h", 1, f.Reset)
	}
	set("Status", "rejected")
	set("Overage-Status", "rejected")
	set("Overage-Disabled-Reason", "org_level_disabled")
	refuse(w, http.StatusTooManyRequests, "rate_limit_error", "")
}
