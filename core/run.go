package core

import "time"

// Run is what was observed about an agent and must outlive the guard.
type Run struct {
	Body Body `json:"body,omitzero"`
	// Mode is the permission mode last seen.
	Mode Mode `json:"mode,omitempty"`
	// Narrowed is the mode that it was last seen in, where it had to come back in a narrower one.
	Narrowed Mode `json:"narrowed_from,omitempty"`
	// Account is Claude Code's folder as the body reported it, which a wrapper script may have chosen.
	Account  string `json:"account_folder,omitempty"`
	Launches int    `json:"launches,omitempty"`
	// Window is the size of the model's context, which only hooks report.
	Window int64 `json:"context_window,omitempty"`
	// Deaths is the current streak of crashes; Looping is set once it became a crash loop.
	Deaths  []time.Time `json:"deaths,omitempty"`
	Looping bool        `json:"looping,omitempty"`
	Last    Ending      `json:"last_ending,omitzero"`
	Wakes   []time.Time `json:"wakes,omitempty"`
	Turn    Turn        `json:"turn,omitzero"`
	Sync    Sync        `json:"sync,omitzero"`
	Link    Link        `json:"link,omitzero"`
	// Draft is the file with the last draft that a body was ended over.
	Draft string `json:"saved_draft,omitempty"`
	// Alerted names the condition that the user was last told about.
	Alerted string `json:"alerted,omitempty"`
}

// Body is one launch. The token is stored before the pane exists.
type Body struct {
	Token   string    `json:"token"`
	Started time.Time `json:"started"`
	Digest  string    `json:"digest"`
	Dir     string    `json:"dir"`
	Mode    Mode      `json:"mode,omitempty"`
	// Program identifies the executable as it was at launch, so that an upgrade shows.
	Program string  `json:"program,omitempty"`
	Pane    string  `json:"pane,omitempty"`
	Process Process `json:"process,omitzero"`
	// Inner is the agent's own pid where the pane runs a wrapper script around it.
	Inner int       `json:"inner_pid,omitempty"`
	Ready time.Time `json:"ready,omitzero"`
	// Holds is the conversation that the process has loaded; Reported is the last one
	// that its registry named. Both sources can lag, so only a change in either is news.
	Holds    string `json:"holds,omitempty"`
	Reported string `json:"reported,omitempty"`
	Fresh    bool   `json:"fresh,omitempty"`
	// Waking lasts from a launch with a wake until the wake is submitted.
	Waking bool `json:"waking,omitempty"`
	Hooked bool `json:"hooked,omitempty"`
	// Witnessed is set once something tells us of changes of mode: the status line, or a watch on its keys.
	Witnessed bool `json:"witnessed,omitempty"`
	// ModeDoubt is since when the mode may have changed out of sight.
	ModeDoubt time.Time `json:"mode_doubt,omitzero"`
	// FirstMode is the mode that it began its present conversation in.
	FirstMode Mode `json:"first_mode,omitempty"`
	// CanBypass means that Shift+Tab can reach bypassPermissions.
	CanBypass bool `json:"can_bypass,omitempty"`
	// Unsaved is set while its turns do not reach the transcript.
	Unsaved bool `json:"unsaved,omitempty"`
	// Left is the reason in the SessionEnd hook, once the process is on its way out.
	Left string `json:"left,omitempty"`
	// Ending is when the guard asked it to exit, and EndWhy the reason.
	Ending time.Time `json:"ending,omitzero"`
	EndWhy string    `json:"end_why,omitempty"`
	// Said is the state that hooks or `waterbear report` last gave.
	Said State `json:"said,omitempty"`
}

// Exists reports whether a launch is on record.
func (b Body) Exists() bool { return b.Token != "" }

// PID is the process that is the agent itself.
func (b Body) PID() int {
	if b.Inner != 0 {
		return b.Inner
	}
	return b.Process.PID
}

// setPID notes which process is the agent itself.
func (b *Body) setPID(pid int) {
	if pid != b.Process.PID {
		b.Inner = pid
	}
}

// Ending says how the last body ended.
type Ending struct {
	At    time.Time `json:"at"`
	Cause string    `json:"cause"`
	Crash bool      `json:"crash,omitempty"`
	// InPlace means that its pane is still there: it died alone, not with the machine.
	InPlace bool `json:"in_place,omitempty"`
}

// Turn follows the conversation's current or last turn.
type Turn struct {
	Open  bool      `json:"open,omitempty"`
	Began time.Time `json:"began,omitzero"`
	// Prompts and Answers count turns begun and ended, so that a sender can wait for its own.
	Prompts int  `json:"prompts,omitempty"`
	Answers int  `json:"answers,omitempty"`
	Unseen  bool `json:"unseen,omitempty"`
	// Unanswered lasts from a prompt until its turn is known to have finished, which Esc never is.
	Unanswered bool `json:"unanswered,omitempty"`
	// Unwritten is when a turn finished that the transcript does not show yet.
	Unwritten time.Time `json:"unwritten,omitzero"`
	// Cut is the last sign of life in a turn that a crash ended.
	Cut time.Time `json:"cut,omitzero"`
	// Continued means that this turn is itself a request to go on after a crash.
	Continued bool    `json:"continued,omitempty"`
	Asking    string  `json:"asking,omitempty"`
	Trouble   Trouble `json:"trouble,omitzero"`
}

// Trouble is an API failure that outlasts the turn: a usage limit or an expired login.
type Trouble struct {
	State State     `json:"state"`
	At    time.Time `json:"at"`
	Reset time.Time `json:"reset,omitzero"`
	// Over is set once a login is known to work again.
	Over   bool `json:"over,omitempty"`
	Nudged bool `json:"nudged,omitempty"`
}

// Sync tracks whether the body has loaded everything in its transcript.
type Sync struct {
	// Read is the transcript offset after the last prompt that was classified.
	Read int64 `json:"read,omitempty"`
	// Own is the last prompt that the body knows, and Foreign the last one that it does not.
	Own     string `json:"own,omitempty"`
	Foreign string `json:"foreign,omitempty"`
	// Unheard is the last prompt that no hook reported, and that nothing else shows to be foreign.
	Unheard string `json:"unheard,omitempty"`
	// Heard lists prompt ids that the body's hooks reported and the transcript has yet to show.
	Heard []string `json:"heard,omitempty"`
}

// Link tracks Remote Control.
type Link struct {
	URL  string    `json:"url,omitempty"`
	Up   time.Time `json:"up,omitzero"`
	Down time.Time `json:"down,omitzero"`
	Why  string    `json:"why,omitempty"`
	// Ended means that a person closed the link, so it is not ours to take back.
	Ended   bool `json:"ended,omitempty"`
	Repairs int  `json:"repairs,omitempty"`
}
