package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"waterbear/core"
	"waterbear/core/api"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/far"
	"waterbear/core/machine/store"
	"waterbear/core/move"
	"waterbear/e2e/rig"
)

func (m *machine) memoryFile(folder, name string) string {
	return m.claude().Path("projects", claude.ProjectName(folder), "memory", name)
}

func TestMoveGoesOnAfterAFolderIsRenamed(t *testing.T) {
	m := withClaude(t)
	renamed := m.Path("renamed")
	m.check(m.Trust(m.Path("work"), renamed))
	m.check(os.Remove(renamed))
	v := m.install("max", "PLUM", "--dir", "~/work")
	m.write(m.memoryFile(m.Path("work"), "MEMORY.md"), "- likes figs\n")
	m.check(os.Rename(m.Path("work"), renamed))
	m.kill(v.PID)
	m.has(string(m.state("max", core.Broken).Detail), "waterbear move max --dir")
	m.fails(1, "Add --yes", "move", "max", "--dir", renamed)
	m.has(m.wb("move", "max", "--dir", "../renamed", "--yes"), "max is running")
	equal(m, "conversation", m.view("max").SessionID, v.SessionID)
	equal(m, "memory", m.read(m.memoryFile(renamed, "MEMORY.md")), "- likes figs\n")
	m.has(m.memory("max"), "PLUM")
	equal(m, "folder after a crash", m.crash("max").Dir, renamed)

	m.wb("stop", "max")
	m.has(m.wb("move", "max", "--dir", m.Proj, "--yes"), "max is stopped")
	m.has(m.wb("move", "max", "--dir", m.Proj), "already")
	m.wb("start", "max")
	m.has(m.memory("max"), "PLUM")
	equal(m, "transcripts", len(m.claude().Copies(string(v.SessionID))), 1)
}

func TestMoveThereAndBack(t *testing.T) {
	m, far, wire := withHost(t, realClaude)
	m.repository()
	m.write("proj/a.txt", "changed\n")
	v := m.install("max", "PLUM", "--env", "MY_TOKEN=made-up-secret", "--env", "COLOUR=plum")
	id := string(v.SessionID)
	subagent := func(on *machine) string {
		return strings.TrimSuffix(on.transcript(id), ".jsonl") + "/subagents/agent-1.jsonl"
	}
	m.write(subagent(m), strings.Repeat("{}\n", 400_000))
	m.write(m.memoryFile(m.Proj, "MEMORY.md"), "- likes figs\n")
	far.write(far.memoryFile(far.Proj, "MEMORY.md"), "- likes pears\n")
	m.fails(1, "not copied", "move", "max", "--to", "far", "--dir", "/nowhere")
	m.has(m.wb("move", "max", "--to", "far", "--dry-run"), "commit differs", "Uncommitted work in 1 file", "stay behind: MY_TOKEN", "Nothing was changed")

	m.wb("send", "max", "HOLD")
	must(api.Hold.Call(t.Context(), m.Socket(), api.Message{Name: "max", Text: "QUINCE"}))
	moved := make(chan rig.Result)
	go func() { moved <- m.Run("waterbear", "move", "max", "--to", "far", "--yes") }()
	m.await("max", "to wait for its turn's end", func(now core.AgentView) bool { return now.Pending != "" && now.PID == v.PID })
	m.API.Release()
	m.has((<-moved).String(), "far: Moved max", "max is running")
	m.has(far.heard("QUINCE").History, "PLUM")
	equal(m, "mode", far.ready("max").Mode, v.Mode)
	equal(m, "subagent", len(far.read(subagent(far))), 1_200_000)
	equal(m, "memory", far.read(far.memoryFile(far.Proj, "MEMORY.md")), "- likes pears\n- likes figs\n")
	record := far.read(far.State().Path("agents", "max.json"))
	far.has(record, "COLOUR")
	far.lacks(record, "made-up-secret")
	m.fails(1, "moved to far", "start", "max")
	m.fails(1, "belongs to max on far", "install", "max")
	m.fails(1, "belongs to max on far", "install", "other", "--session", id)
	m.has(m.wb("move", "max", "--to", "far"), "moved already")
	m.listed("far:max", core.Done)
	m.fails(1, "bring it back whole", "move", "max", "--take-back", "--yes")

	m.wb("move", "far:max", "--to", "here", "--yes")
	history := m.memory("max")
	m.has(history, "PLUM")
	equal(m, "answers to the message", strings.Count(history, "Reply to: QUINCE"), 1)
	equal(m, "conversation", m.view("max").SessionID, v.SessionID)
	far.fails(1, "has moved to", "start", "max")
	m.wb("rename", "max", "maxine")
	m.wb("move", "maxine", "--to", "far", "--yes")
	far.wb("install", "maxine")
	far.has(far.memory("maxine"), "PLUM", "QUINCE")

	m.listed("far:maxine", core.Done)
	wire.Close()
	m.listed("far:maxine", core.Unknown)
	m.wb("move", "maxine", "--take-back", "--yes")
	m.wb("start", "maxine")
	m.has(m.memory("maxine"), "PLUM")
}

func TestMoveChecksTheOtherMachineFirst(t *testing.T) {
	m := withStandin(t)
	far := anotherMachine(t, waterbear, standin)
	far.Env = far.Env.Without("ANTHROPIC_API_KEY")
	m.reach(far, "far")
	m.wb("host", "add", "far")
	v := m.install("max", "PLUM")
	m.fails(1, "no login there", "move", "max", "--to", "far", "--yes")
	far.wb("install", "max", "--kind", "command", "--", "sleep", "600")
	m.fails(1, "another agent named max", "move", "max", "--to", "far", "--yes")
	equal(m, "body", m.view("max").PID, v.PID)
}

func TestMoveKeepsThePhonesSession(t *testing.T) {
	m := withClaude(t)
	far := anotherMachine(t, waterbear, realClaude)
	m.check(m.Subscribe())
	m.check(far.Share(m.Rig))
	m.reach(far, "far")
	m.wb("host", "add", "far")
	m.install("max", "PLUM")
	connected := func(v core.AgentView) bool { return v.Remote == core.Connected }
	link := m.await("max", "to connect", connected).RemoteDetail
	m.wb("move", "max", "--to", "far", "--yes")
	equal(m, "link", far.await("max", "to connect", connected).RemoteDetail, link)
}

// faulty fails one request of a move: before it is sent, or by losing its reply.
type faulty struct {
	api.Link
	*fault
}

type fault struct {
	// left counts down the requests and replies before it strikes. Nothing gets through after that.
	left   int
	strike func()
}

func (f *fault) due() bool {
	f.left--
	if f.left == 0 {
		f.strike()
	}
	return f.left <= 0
}

func (f faulty) Dial(ctx context.Context, method string) (net.Conn, error) {
	conn, err := f.Link.Dial(ctx, method)
	return &deaf{Conn: conn, fault: f.fault}, err
}

type deaf struct {
	net.Conn
	*fault
	heard bool
	// pulse is set on the connection that asks for signs of life, at no particular step.
	pulse bool
}

func (d *deaf) Write(p []byte) (int, error) {
	d.pulse = bytes.Contains(p, []byte(`"method":"`+api.Ping.Name+`"`))
	if !d.pulse && d.due() {
		return 0, errors.Join(api.ErrGuardLost, d.Close())
	}
	return d.Conn.Write(p)
}

func (d *deaf) Read(p []byte) (int, error) {
	n, err := d.Conn.Read(p)
	if first := !d.heard && !d.pulse; first && d.due() {
		return 0, io.ErrUnexpectedEOF
	}
	d.heard = true
	return n, err
}

// pair is two hosts.
type pair map[string]api.Link

func (pair) Self() string                         { return "" }
func (p pair) Link(host string) (api.Link, error) { return p[host], nil }
func (pair) Links() []api.Link                    { return nil }

// TestMoveSurvivesAFaultAtEveryStep cuts the client off before each request and before each reply,
// and cuts the power of both machines at that moment.
func TestMoveSurvivesAFaultAtEveryStep(t *testing.T) {
	machines := map[string]*machine{"a": newMachine(t, waterbear, standin), "b": anotherMachine(t, waterbear, standin)}
	a := machines["a"]
	id := a.install("max", "PLUM").SessionID
	try := func(from, to string, f *fault) error {
		hosts := pair{}
		for name, m := range machines {
			link := far.NewLink(name, far.Options{})
			link.Start = func() *exec.Cmd { return m.Command("waterbear", far.ServeCommand) }
			defer link.Close() //nolint:errcheck // it only says why the link ended
			hosts[name] = faulty{link, f}
		}
		m := move.Move{Client: api.Client{Hosts: hosts}, Agent: from + ":max", To: to, Dir: "~/proj"}
		_, done, err := m.Plan(t.Context())
		if err == nil && !done {
			_, err = m.Run(t.Context())
		}
		return err
	}
	route := []string{"a", "b"}
	for step := 1; ; step++ {
		from := machines[route[0]]
		to := machines[route[1]]
		word := fmt.Sprintf("word %d.", step)
		from.wb("send", "max", word, "--wait")
		from.written(string(id), "Reply to: "+word)
		f := &fault{left: step, strike: func() {
			from.PowerCut()
			to.PowerCut()
		}}
		err := try(route[0], route[1], f)
		if f.left > 0 {
			a.check(err)
			equal(a, "the move has many steps", step > 16, true)
			break
		}
		from.wb("guard", "start")
		to.wb("guard", "start")
		source := must(store.Store{Home: from.State()}.Load("max"))
		target, missing := store.Store{Home: to.State()}.Load("max")
		if missing == nil && !target.Move.Gone() && !source.Move.Gone() {
			t.Fatalf("after step %d, both own it", step)
		}
		a.check(try(route[0], route[1], &fault{left: math.MaxInt}))
		equal(a, "conversation", to.ready("max").SessionID, id)
		to.has(to.read(to.transcript(string(id))), "PLUM", word)
		equal(a, "what is left behind", from.view("max").Name, "")
		slices.Reverse(route)
	}
}
