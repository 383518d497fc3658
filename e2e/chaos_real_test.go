package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"waterbear/core"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
	"waterbear/e2e/mock"
)

var (
	realFaults = flag.Int("real-faults", 12, "how many faults TestRealChaos causes")
	judged     = flag.String("program", "", "a build of waterbear for TestRealChaos to judge, in place of this checkout")
)

// person uses one real Claude Code agent while things go wrong, and judges it from outside: by
// what the model is sent, what the footer shows, and which processes run.
type person struct {
	*machine
	random *rand.Rand
	serial int
	// words were said in the present conversation, and forgotten before the last /clear.
	words, forgotten []string
	rings            []string
	// queued was sent during the last turn, when the model had been sent this many requests.
	queued      string
	queuedAfter int
	// children belong to a body that has died since.
	children []core.Process
	// left is the mode that the footer last showed. fresh means that it had only just changed, or changed out of sight.
	left  core.Mode
	fresh bool
	did   []string
}

func (p *person) word() string {
	p.serial++
	// Every other word differs from the rest in no ASCII character.
	word := fmt.Sprintf("word%04d", p.serial)
	if p.serial%2 == 0 {
		return strings.NewReplacer("word", "слово", "0", "〇", "1", "一", "2", "二", "3", "三", "4", "四", "5", "五", "6", "六", "7", "七", "8", "八", "9", "九").Replace(word)
	}
	return word
}

func (p *person) talk() (history string) {
	word := p.word()
	p.say("max", word)
	request := p.heard(word)
	p.written(request.Session, "Reply to: "+word)
	p.ready("max")
	p.words = append(p.words, word)
	p.fresh = false
	return request.History
}

func (p *person) shiftTab() {
	for range 1 + p.random.IntN(3) {
		p.left = p.machine.shiftTab("max")
	}
	p.fresh = true
}

func (p *person) clear() {
	p.say("max", "/clear")
	p.until("the screen to clear", func() bool { return !strings.Contains(p.screen("max"), p.words[len(p.words)-1]) })
	p.forgotten = append(p.forgotten, p.words...)
	p.words = nil
	p.talk()
}

func (p *person) ring() {
	p.rings = append(p.rings, "ring of "+p.word())
	p.wb("ring", "max", p.rings[len(p.rings)-1])
}

// job leaves a command running, which only reads and so is allowed in every mode.
func (p *person) job() {
	before := p.view("max")
	p.say("max", `TOOL Bash {"command":"tail -f notes","run_in_background":true}`)
	v := p.await("max", "to start it", func(v core.AgentView) bool { return v.Answers > before.Answers || v.State == core.Blocked })
	for _, pid := range proc.Children(int(v.PID)) {
		if info, err := proc.Stat(pid); err == nil {
			p.children = append(p.children, info.Process)
		}
	}
}

func (p *person) press(shows string, keys ...string) {
	p.tmux(append([]string{"send-keys", "-t", "max"}, keys...)...)
	p.shows("max", shows)
}

// queue sends a message during a turn that never ends.
func (p *person) queue() {
	turn := p.word()
	p.say("max", "HOLD "+turn)
	session := p.heard(turn).Session
	p.queued = p.word()
	p.queuedAfter = len(p.API.Requests())
	p.say("max", p.queued)
	p.written(session, p.queued)
}

// judgeQueued checks that the first thing that the model is sent after a death has the queued message.
func (p *person) judgeQueued(fail func(string)) {
	if p.queued == "" {
		return
	}
	p.heard(p.queued)
	for _, r := range p.API.Requests()[p.queuedAfter:] {
		if strings.Contains(r.Prompt, p.queued) {
			break
		} else if strings.Contains(r.Prompt, "[waterbear]") {
			fail("it was prompted ahead of " + p.queued + ": " + r.Prompt)
		}
	}
	p.words = append(p.words, p.queued)
	p.queued = ""
	p.until("waterbear to have said the rest", func() bool {
		a, err := store.Store{Home: p.State()}.Load("max")
		p.check(err)
		return a.Todo.Deferred == (core.Deferred{}) || len(a.Run.Wakes) >= 6
	})
	p.await("max", "to have read it", core.AgentView.AtRest)
}

type deed struct {
	name string
	do   func()
}

// works leave the agent at an empty prompt.
func (p *person) works() []deed {
	return []deed{{"shift+tab", p.shiftTab}, {"shift+tab", p.shiftTab}, {"talk", func() { p.talk() }}, {"/clear", p.clear}, {"tool call", func() {
		before := p.view("max")
		p.say("max", `TOOL Read {"file_path":"`+p.Proj+`/notes"}`)
		p.await("max", "to finish", func(v core.AgentView) bool { return v.Answers > before.Answers && v.State.AtPrompt() })
		p.talk()
	}}}
}

// poses are what the agent is in the middle of when it dies.
func (p *person) poses() []deed {
	return []deed{
		{"menu", func() { p.say("max", "/model"); p.shows("max", "Select model") }},
		{"ctrl+o", func() { p.press("Showing detailed transcript", "C-o") }},
		{"draft", func() { p.press("half a thought", "-l", "half a thought") }},
		{"stash", func() { p.press("half a thought", "-l", "half a thought"); p.press("draft stashed", "C-s") }},
		{"question", func() { p.say("max", "ASK "+p.word()); p.shows("max", "Type something") }},
		{"turn", func() { word := p.word(); p.say("max", "HOLD "+word); p.heard(word); p.ring() }},
		{"ring", p.ring},
		{"queued message", p.queue},
		{"queued message", p.queue},
		{"failed turn", func() { p.say("max", "ERR 400"); p.state("max", core.Failed) }},
		{"ctrl+z", func() { p.tmux("send-keys", "-t", "max", "C-z") }},
		{"background job", p.job},
	}
}

func (p *person) deaths(v core.AgentView) []deed {
	signal := func(pid core.Number, sig syscall.Signal) func() {
		return func() { p.check(syscall.Kill(int(pid), sig)) }
	}
	return []deed{
		{"SIGKILL", signal(v.PID, syscall.SIGKILL)},
		{"SIGTERM", signal(v.PID, syscall.SIGTERM)},
		{"kill-pane", func() { p.tmux("kill-pane", "-t", string(v.Pane)) }},
		{"kill-server", func() { p.tmux("kill-server") }},
		{"SIGKILL of tmux", func() { p.kill(decode[core.Number](p.tmux("display-message", "-p", "#{pid}"))) }},
		{"restart", func() {
			if r := p.Run("waterbear", "restart", "max"); r.Status != 0 {
				p.has(r.String(), "max runs, but its last turn failed")
			}
		}},
		{"SIGKILL with the guard", func() { p.kill(p.guard().PID); p.kill(v.PID) }},
		{"power cut", func() { p.PowerCut(); p.wb("guard", "start") }},
	}
}

func (p *person) one(of []deed) {
	chosen := of[p.random.IntN(len(of))]
	p.did = append(p.did, chosen.name)
	chosen.do()
}

// back waits for the next body, and ends any back-off.
func (p *person) back(old core.AgentView) {
	p.await("max", "to be back", func(v core.AgentView) bool {
		if !v.RetryAt.IsZero() || v.State == core.CrashLoop {
			p.Run("waterbear", "start", "max")
		}
		resting := v.State.AtPrompt() || v.State == core.Failed
		return v.PID != old.PID && resting && v.Waiting == 0
	})
}

// fullDisk lets the agent work, crash and come back while nothing can be stored, and then cuts the power.
func (p *person) fullDisk() {
	p.did = append(p.did, "full disk")
	free := p.fillDisk()
	p.one(p.works())
	v := p.ready("max")
	p.kill(v.PID)
	p.back(v)
	p.judge()
	p.one(p.works())
	v = p.ready("max")
	free(p.PowerCut)
	p.back(v)
}

func (p *person) fault() {
	p.did = nil
	p.wb("start", "max") // forgives the crashes so far
	if p.random.IntN(10) == 0 {
		p.fullDisk()
		return
	}
	for range 1 + p.random.IntN(2) {
		p.one(p.works())
	}
	v := p.ready("max")
	switch p.random.IntN(8) {
	case 0:
		p.did = append(p.did, "/exit")
		p.say("max", "/exit")
	case 1, 2:
		p.one(p.deaths(v))
	default:
		p.one(p.poses())
		p.one(p.deaths(v))
	}
	p.back(v)
}

func (p *person) judge() {
	p.t.Helper()
	fail := func(what string) { p.t.Fatalf("after %q: %s", p.did, what) }
	if slices.ContainsFunc(p.children, proc.Alive) {
		fail("a command of the last body still runs")
	}
	mode := p.footer("max")
	// Where the last change could not be seen, the agent asks before it acts.
	if asks := p.fresh && mode == core.ModeManual && p.view("max").Caution != ""; mode.Wider(p.left) && !asks {
		fail(fmt.Sprintf("it was left in %s, and came back in %s", p.left, mode))
	}
	p.left = mode
	p.judgeQueued(fail)
	for _, ring := range p.rings {
		if !slices.ContainsFunc(p.API.Requests(), func(r mock.Request) bool { return strings.Contains(r.History, ring) }) {
			p.heard(ring)
		}
	}
	p.rings = nil
	p.state("max", core.Idle, core.Done, core.Failed)
	history := p.talk()
	for _, word := range p.words {
		if !strings.Contains(history, word) {
			fail(word + " is lost")
		}
	}
	for _, word := range p.forgotten {
		if strings.Contains(history, word) {
			fail("it is back in the conversation of " + word)
		}
	}
	if sessions := p.claude().SessionsExcept(nil).Value; len(sessions) != 1 {
		fail(fmt.Sprintf("there are %d bodies", len(sessions)))
	}
}

func TestRealChaos(t *testing.T) {
	self := waterbear
	if *judged != "" {
		self = func() (string, error) { return *judged, nil }
	}
	p := &person{machine: newMachine(t, self, realClaude), random: rand.New(rand.NewPCG(*seed, 1))}
	p.check(os.WriteFile(p.Proj+"/notes", []byte("notes"), 0o600))
	p.install("max", "PLUM")
	p.left = core.ModeManual
	p.words = []string{"PLUM"}
	counts := map[string]int{}
	for range *realFaults {
		p.fault()
		p.judge()
		for _, name := range p.did {
			counts[name]++
		}
	}
	t.Logf("%d faults: %v; narrowed %d times", *realFaults, counts, strings.Count(p.wb("logs", "-n", "60000", "max"), "comes back in manual"))
}
