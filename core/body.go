package core

import "time"

// Phase is how far a launch has got.
type Phase string

// The phases, in order. A body can be ended in any of them.
const (
	NoBody Phase = ""
	// PhaseLaunching has a token on record, and no process yet.
	PhaseLaunching Phase = "launching"
	// PhaseStarting has a process that has not said that it is ready.
	PhaseStarting Phase = "starting"
	PhaseRunning  Phase = "running"
	// PhaseEnding has been asked to exit.
	PhaseEnding Phase = "ending"
)

// Body is one launch. The token is stored before the pane exists.
type Body struct {
	Phase   Phase     `json:"phase"`
	Token   string    `json:"token"`
	Started time.Time `json:"started"`
	Ready   time.Time `json:"ready,omitzero"`
	// Signalled is when it was asked to exit, and End why.
	Signalled time.Time `json:"signalled,omitzero"`
	End       Restart   `json:"end,omitzero"`

	Digest string `json:"digest"`
	Dir    string `json:"dir"`
	// Program identifies the executable as it was at launch, so that an upgrade shows.
	Program string      `json:"program,omitzero"`
	Pane    string      `json:"pane,omitzero"`
	Process Process     `json:"process,omitzero"`
	Machine MachineName `json:"machine,omitzero"`
	// Inner is the agent's own pid where the pane runs a wrapper script around it.
	Inner int `json:"inner_pid,omitzero"`

	// Holds is the conversation that the process has loaded; Reported is the last one
	// that its registry named. Both sources can lag, so only a change in either is news.
	Holds    string `json:"holds,omitzero"`
	Reported string `json:"reported,omitzero"`
	Fresh    bool   `json:"fresh,omitzero"`
	// Waking lasts from a launch with a wake until the wake is submitted.
	Waking bool `json:"waking,omitzero"`
	// Hooked is set once a hook has shown that they are not switched off.
	Hooked bool `json:"hooked,omitzero"`
	// Said is the state that hooks or `waterbear report` last gave.
	Said State `json:"said,omitzero"`
	// Leaving is set once the process has said that it is on its way out.
	Leaving Leaving `json:"leaving,omitzero"`
	Footer  Footer  `json:"footer,omitzero"`
	// GuardSkills are the skills that it has loaded whose hooks can block a tool or a prompt.
	GuardSkills []string        `json:"guard_skills,omitempty"`
	Rewind      Rewind          `json:"rewind,omitzero"`
	Flags       PermissionFlags `json:"permission_flags,omitzero"`
	// Borrowed is the conversation whose remote session it has kept after a /branch.
	Borrowed string `json:"borrowed_link,omitzero"`
	// Lent means that it was started without Remote Control, since another body had its remote session.
	Lent bool `json:"lent_link,omitzero"`
	// Unsaved is set while its turns do not reach the transcript.
	Unsaved bool `json:"unsaved,omitzero"`
	// Work is what it had in hand at WorkAt, less what is known to have ended.
	Work   Work      `json:"work,omitempty"`
	WorkAt time.Time `json:"work_at,omitzero"`
	// HookLost is when one was, which may have told of work, until the next list of that.
	HookLost time.Time `json:"hook_lost,omitzero"`
	// Cancelled is when its screen last began to say that a wake-up was.
	Cancelled time.Time `json:"cancelled,omitzero"`
	// Link is the one that its registry last named, and Unlinked when that was first empty after the last drop.
	Link     string    `json:"link,omitzero"`
	Unlinked time.Time `json:"unlinked,omitzero"`
	// Retitled is when /rename was last tried.
	Retitled time.Time `json:"retitled,omitzero"`
	// Expiry is its warning that the login will expire, first seen at ExpiryAt.
	Expiry   string    `json:"login_expiry,omitzero"`
	ExpiryAt time.Time `json:"login_expiry_at,omitzero"`
	// Dialog is a question on its screen that its registry does not tell of.
	Dialog   string   `json:"dialog,omitzero"`
	Settings Settings `json:"settings,omitzero"`
	Health   Health   `json:"health,omitzero"`
}

// Leaving is why a process says that it is exiting.
type Leaving string

// A process that leaves for no reason of a person's was signalled, or has failed.
const (
	Staying      Leaving = ""
	LeavingQuit  Leaving = "quit"
	LeavingOther Leaving = "other"
)

// Exists reports whether a launch is on record.
func (b Body) Exists() bool { return b.Phase != NoBody }

// WasReady reports whether it has ever been at its prompt.
func (b Body) WasReady() bool { return !b.Ready.IsZero() }

// Stays reports whether there is a body that has not been asked to exit.
func (b Body) Stays() bool { return b.Exists() && b.Phase != PhaseEnding }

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

// Cause is how a body came to its end.
type Cause string

// The causes. Those from CausePaneClosed on are crashes.
const (
	CauseEnded       Cause = "ended"
	CauseReboot      Cause = "reboot"
	CauseInterrupted Cause = "interrupted"
	CauseQuit        Cause = "quit"
	CausePaneClosed  Cause = "pane_closed"
	CauseSignal      Cause = "signal"
	CauseExit        Cause = "exit"
	CauseNoLaunch    Cause = "no_launch"
)

// Death says how the last body ended.
type Death struct {
	// Boot names the start of the machine in which it was noticed.
	Boot  string    `json:"boot,omitzero"`
	At    time.Time `json:"at"`
	Cause Cause     `json:"cause"`
	// End is the guard's reason, where it ended the body.
	End Restart `json:"end,omitzero"`
	// Code is the signal or the exit status, and Detail the body's last words or an error.
	Code   int    `json:"code,omitzero"`
	Detail string `json:"detail,omitzero"`
	// InPlace means that its pane is still there: it died alone, not with the machine.
	InPlace bool `json:"in_place,omitzero"`
	// Detached are the processes that the agent had set apart, and that were left running.
	Detached []int `json:"detached,omitempty"`
}

// Unasked reports whether it cut short what the body was doing against anybody's wish.
func (d Death) Unasked() bool {
	return d.Crash() || d.Cause == CauseReboot || d.End.Why == ReasonFrozen
}

// Crash reports whether nobody asked for it.
func (d Death) Crash() bool {
	return d.Cause == CausePaneClosed || d.Cause == CauseSignal || d.Cause == CauseExit || d.Cause == CauseNoLaunch
}
