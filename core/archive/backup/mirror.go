package backup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	remoteBranch = "refs/heads/main"
	fetched      = "refs/remotes/mirror/main"
	networkTime  = 2 * time.Minute
)

var secretText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`-----BEGIN [A-Z ]*PRIVATE KEY`,
		`\b(sk|rk)[-_][A-Za-z0-9_-]{20,}`, `\b(gh[pousr]|github_pat|npm|hf)_[A-Za-z0-9_]{20,}`, `\bglpat-[A-Za-z0-9_-]{16,}`,
		`\bxox[a-z]-[A-Za-z0-9-]{10,}`, `hooks\.slack\.com/services/\w`, `discord(app)?\.com/api/webhooks/\d`, `\b\d{8,}:AA[A-Za-z0-9_-]{30,}`,
		`\b(AKIA|ASIA)[A-Z0-9]{16}\b`, `\bAIza[A-Za-z0-9_-]{30,}`, `\beyJ[A-Za-z0-9_-]{10,}\.eyJ`,
		`://[^/\s:@]*:[^/\s@$<{]{3,}@`, `(?i)\b(bearer|basic) [a-z0-9._~+/=-]{20,}`,
		// A value assigned to a secret's name, unless it is a variable, a placeholder or prose.
		`(?i)(api[_-]?key|_key|secret|token|passw(or)?d)\w*["']?[ \t]*[:=][ \t]*("[^\s"$<{]{8,}"|'[^\s'$<{]{8,}'|[a-z_./+-]*\d[\w./+=-]{5,}|[a-z_./+-]{5,}\d|[a-z0-9]{20,})`,
	}, "|"))
})

// withhold says why a file must stay out of the mirror, or returns "".
func withhold(f File, content []byte) string {
	name := strings.ToLower(path.Base(f.Path))
	switch {
	case strings.HasPrefix(name, ".env") || strings.HasPrefix(name, "id_") || strings.Contains(name, "credential") ||
		slices.Contains([]string{".pem", ".key", ".p12", ".pfx", ".env", ".netrc", ".npmrc"}, path.Ext(name)):
		return "its name suggests a secret"
	case slices.Contains(content, 0):
		return "it is not plain text, so it cannot be checked for secrets"
	}
	if at := secretText().FindIndex(content); at != nil {
		return fmt.Sprintf("line %d looks like a secret", 1+strings.Count(string(content[:at[0]]), "\n"))
	}
	return ""
}

// Omission is a file that the mirror does not hold.
type Omission struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Mirror pushes the files that hold no secret to the remote, as a history of their own.
// With adopt, it takes over a remote that another machine has been writing to.
func (r Repo) Mirror(ctx context.Context, t Tree, adopt bool) (left []Omission, err error) {
	ctx, cancel := context.WithTimeout(ctx, networkTime)
	defer cancel()
	unlock, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if r.whole() != "" {
		return nil, errors.New("the mirror is left as it is until the mass deletion has been restored or accepted")
	}
	if adopt || r.head(ctx, mirrorBranch) == "" {
		theirs, err := r.fetch(ctx)
		if err == nil && theirs != "" && !adopt {
			err = errors.New("the remote already holds a backup. Take it with: waterbear restore --remote; or continue it from this machine's files with: waterbear backup --accept")
		} else if err == nil && theirs != "" {
			_, err = r.git(ctx, nil, "update-ref", mirrorBranch, theirs)
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = r.commit(ctx, mirrorBranch, t, func(f File, content []byte) bool {
		why := withhold(f, content)
		if clone, ok := strings.CutSuffix(f.Path, "/.git/HEAD"); ok {
			left = append(left, Omission{clone + "/.git", "a clone's own history cannot be checked for secrets"})
		} else if why != "" && !f.internal() {
			left = append(left, Omission{f.Path, why})
		}
		return why == "" && !f.internal()
	})
	if err == nil && r.head(ctx, mirrorBranch) != "" {
		if _, err = r.git(ctx, nil, "push", "--quiet", "--no-follow-tags", "mirror", mirrorBranch+":"+remoteBranch); err != nil && strings.Contains(err.Error(), "rejected") {
			err = fmt.Errorf("%w. If another machine wrote to it, continue from this one with: waterbear backup --accept", err)
		}
	}
	return left, err
}

// fetch returns the remote's newest commit, or "" if it has none.
func (r Repo) fetch(ctx context.Context) (string, error) {
	if out, err := r.git(ctx, nil, "ls-remote", "mirror", remoteBranch); err != nil || out == "" {
		return "", err
	}
	_, err := r.git(ctx, nil, "fetch", "--quiet", "--no-tags", "mirror", "+"+remoteBranch+":"+fetched)
	return r.head(ctx, fetched), err
}
