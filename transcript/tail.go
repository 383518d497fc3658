package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"
)

// Tail is the latest news in a transcript, built up row by row.
type Tail struct {
	LastPrompt string
	Updated    time.Time
	Mode       string
	Activity   string
	// Topic is the last thing that a person asked for.
	Topic   string
	Answer  string
	Model   string
	Context int64
	// Error is set while the last message is a failed API call.
	Error   string
	ErrorAt time.Time
	Reset   time.Time
	Link    string
	LinkAt  time.Time
	Drop    string
	DropAt  time.Time
	// Interrupted is set while the last message is the mark that Esc leaves.
	Interrupted bool
	// LoginAt is when /login last succeeded.
	LoginAt time.Time
	// Wait is Claude Code's last word on going on after a limit, at WaitAt: armed, cancelled or over.
	Wait   string
	WaitAt time.Time
	// NamedModel is the name that /model last switched to, at NamedAt.
	NamedModel string
	NamedAt    time.Time
	// Command is the last local command's name and arguments.
	Command string
	// Leaf is the last row in the chain of messages, and Chained its time.
	Leaf    string
	Chained time.Time
	// Forked is the time of the last row that did not follow on from the one before it.
	Forked time.Time
}

// synthetic is the model named on rows that Claude Code made up itself.
const synthetic = "<synthetic>"

// Add takes the next row into account.
func (t *Tail) Add(r *Row) {
	if r.Sidechain {
		return
	}
	if r.Mode != "" {
		t.Mode = keep(r.Mode)
	}
	if r.UUID != "" {
		t.chain(r)
	}
	if r.IsMessage() {
		t.Updated = r.Time()
		t.Interrupted = r.Type == "user" && strings.HasPrefix(r.brief(), interrupted)
	}
	if text, ok := r.Prompt(); ok {
		t.LastPrompt = keep(r.UUID)
		t.Activity = keep(text)
		t.Topic = cmp.Or(keep(r.Typed()), t.Topic)
		t.Answer = ""
		t.Error = ""
	}
	if r.Type == "assistant" {
		t.reply(r)
		return
	}
	switch text := r.brief(); {
	case strings.HasPrefix(text, "<local-command-stdout>Login successful"):
		t.LoginAt = r.Time()
	case strings.HasPrefix(text, "<command-name>"):
		t.Command = keep(commandIn(text))
	case strings.HasPrefix(text, "<local-command-stdout>Set model to"):
		t.nameModel(r)
	case r.Subtype == "bridge_status":
		t.Link = keep(r.Value)
		t.LinkAt = r.Time()
	case r.Subtype == "informational" && strings.HasPrefix(r.notes.Str, "Remote Control disconnected"),
		r.Subtype == "local_command" && strings.HasPrefix(r.notes.Str, ClosedLink):
		t.Drop = keep(r.notes.Str)
		t.DropAt = r.Time()
	case r.Subtype == "informational" && waitOf(r.notes.Str) != "":
		t.Wait = waitOf(r.notes.Str)
		t.WaitAt = r.Time()
	}
}

func (t *Tail) chain(r *Row) {
	t.Chained = r.Time()
	if t.Leaf != "" && r.Parent != t.Leaf {
		t.Forked = t.Chained
	}
	t.Leaf = keep(r.UUID)
}

// ClosedLink opens the row for "Disconnect this session".
const ClosedLink = "<local-command-stdout>Remote Control disconnected"

func waitOf(notice string) string {
	switch {
	case strings.HasPrefix(notice, "Usage limit reached") && strings.Contains(notice, "automatically"):
		return "armed"
	case strings.HasPrefix(notice, "Automatic continue cancelled") && strings.Contains(notice, "to wait again"),
		strings.HasPrefix(notice, "Automatic continue was turned off"):
		return "cancelled"
	case strings.HasPrefix(notice, "Automatic continue"):
		return "over"
	}
	return ""
}

// nameModel finds what /model was given. From its menu, only two choices are not plain models.
func (t *Tail) nameModel(r *Row) {
	name, _ := strings.CutPrefix(t.Command, "/model")
	switch text := r.brief(); {
	case strings.Contains(text, "in plan mode"):
		name = "opusplan"
	case strings.Contains(text, "(default)"):
		name = "default"
	case name == t.Command:
		name = ""
	}
	t.NamedModel = strings.TrimSpace(name)
	t.NamedAt = r.Time()
}

func (t *Tail) reply(r *Row) {
	text := r.Text()
	model := r.message.Get("model").Str
	if r.Error != "" {
		t.Error = keep(r.Error)
		t.ErrorAt = r.Time()
		t.Answer = keep(text)
		t.Reset = ResetTime(text, t.ErrorAt)
		if r.resetsAt > 0 {
			t.Reset = time.Unix(r.resetsAt, 0)
		}
		return
	}
	if model == synthetic {
		return
	}
	var used usage
	_ = json.Unmarshal([]byte(r.message.Get("usage").Raw), &used) // old rows have none
	t.Error = ""
	t.Model = keep(model)
	t.Context = Tokens(used).Total()
	if text != "" {
		t.Answer = keep(text)
	}
	for _, tool := range r.Tools() {
		t.Activity = keep(tool.String())
	}
}

// TailAt is the Tail of the turn that is in progress at an offset, and where that turn starts.
func (f File) TailAt(end int64) (t Tail, start int64, err error) {
	var rows []Row
	var last lastRows
	var r Row
	err = Backward(f, end, func(line *Line) bool {
		if !last.mayTell(line) || !r.parse(line) {
			return true
		}
		_, prompt := r.Prompt()
		if prompt || last.tells(&r) {
			rows = append(rows, r)
		}
		begins := prompt && r.Type == "user"
		if begins {
			start = r.Start
		}
		return !begins
	})
	for i := range slices.Backward(rows) {
		t.Add(&rows[i])
	}
	return t, start, err
}

// lastRows picks, from the end of a turn, the few rows whose news no later row overwrites.
type lastRows struct {
	message    bool
	replies    int
	replyBytes int64
	mode       bool
	notices    map[string]int
}

func (l *lastRows) mayTell(line *Line) bool {
	const mostReplies, mostBytes = 20, 1 << 20
	switch line.shape() {
	case resultRow:
		return !l.message
	case replyRow:
		wanted := l.replies < mostReplies && l.replyBytes < mostBytes
		l.replies++
		l.replyBytes += line.length()
		return wanted
	}
	return true
}

func (l *lastRows) tells(r *Row) bool {
	const mostNotices = 100
	newestMode := r.Mode != "" && !l.mode
	l.mode = l.mode || newestMode
	l.message = l.message || r.IsMessage()
	if r.Type != "system" {
		return newestMode || r.IsMessage()
	}
	if l.notices == nil {
		l.notices = map[string]int{}
	}
	l.notices[r.Subtype]++
	return l.notices[r.Subtype] <= mostNotices
}

// ModeRow returns the last permission-mode row's mode. Claude Code repeats that row, so it is looked
// for only near the end; none is set if there is no such row in the whole file.
func (f File) ModeRow() (mode string, none bool, err error) {
	const reach, longest = 16 << 20, 512
	var row Row
	none = true
	err = Backward(f, f.Size, func(line *Line) bool {
		if line.length() < longest && row.parse(line) && row.Type == "permission-mode" {
			mode = keep(row.Mode)
		}
		none = mode == "" && f.Size-line.Start < reach
		return none
	})
	return mode, none && err == nil, err
}
