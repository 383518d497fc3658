package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"waterbear/core"
	"waterbear/core/api"
)

var (
	faults = flag.Int("faults", 60, "how many faults TestChaos causes")
	agents = flag.Int("agents", 5, "how many agents TestChaos keeps")
	seed   = flag.Uint64("seed", 1, "the seed of TestChaos")
)

// chaos is a machine on which things go wrong.
type chaos struct {
	*machine
	random   *rand.Rand
	pins     map[string]core.Text
	shift    time.Duration
	installs sync.WaitGroup
	counts   map[string]int
}

func (c *chaos) anyAgent() string { return fmt.Sprint("a", c.random.IntN(*agents)) }

func killIfAny(pid core.Number) {
	if pid > 1 {
		_ = syscall.Kill(int(pid), syscall.SIGKILL) // it may have died of an earlier fault
	}
}

func (c *chaos) fault(spareGuard bool) {
	name := c.anyAgent()
	what := "body"
	n := c.random.IntN(100)
	spared := n < 62 && spareGuard
	switch {
	case n < 50 || spared:
		killIfAny(c.view(name).PID)
	case n < 62:
		what = "guard"
		killIfAny(c.guard().PID)
	case n < 70:
		what = "pane"
		if c.view(name).Pane != "" {
			c.Run("tmux", "kill-pane", "-t", string(c.view(name).Pane))
		}
	case n < 74:
		what = "tmux server"
		var pid core.Number
		_, _ = fmt.Sscan(c.Run("tmux", "display-message", "-p", "#{pid}").Out, &pid)
		killIfAny(pid)
	case n < 84:
		what = "clock"
		c.shift += time.Duration(c.random.IntN(48*60)-12*60) * time.Minute
		c.jump(c.shift)
	default:
		// It runs on into the faults that follow, and may fail; it must do no harm.
		what = "install"
		title := fmt.Sprint("title ", c.random.IntN(2))
		c.installs.Go(func() { c.Run("waterbear", "install", name, "--title", title) })
	}
	c.counts[what]++
	time.Sleep(time.Duration(c.random.IntN(80)) * time.Millisecond)
}

// calm lets every agent come back by itself, moving the clock past any back-off, and checks it.
func (c *chaos) calm() api.Health {
	c.installs.Wait()
	c.until("every agent to be back", func() bool {
		s := c.snapshot()
		up := 0
		for _, v := range s.Agents {
			if !v.RetryAt.IsZero() || v.State == core.CrashLoop {
				c.shift += time.Minute
				c.jump(c.shift)
			} else if v.State.AtPrompt() && v.Pending == "" {
				up++
			}
		}
		return up == *agents && len(c.claude().SessionsExcept(nil).Value) == *agents
	})
	held := map[int]string{}
	for _, s := range c.claude().SessionsExcept(nil).Value {
		held[s.Process.PID] = s.Conversation
	}
	for name, pin := range c.pins {
		c.await(name, "to hold its own conversation", func(v core.AgentView) bool {
			equal(c.machine, name+"'s pin", v.SessionID, pin)
			launchedOnIt := v.State.AtPrompt() && strings.Contains(strings.Join(c.args(v), " "), string(pin))
			return held[int(v.PID)] == string(pin) || launchedOnIt
		})
	}
	c.lacks(c.read("standin.log"), "DOUBLE")
	return c.guard()
}

func TestChaos(t *testing.T) {
	c := &chaos{machine: withStandin(t), random: rand.New(rand.NewPCG(*seed, 0)), pins: map[string]core.Text{}, counts: map[string]int{}}
	for i := range *agents {
		name := fmt.Sprint("a", i)
		c.pins[name] = c.install(name, name).SessionID
	}
	run := func(n int, spareGuard bool) api.Health {
		for i := range n {
			c.fault(spareGuard)
			if i%50 == 49 {
				c.calm()
			}
		}
		return c.calm()
	}
	// A guard that is killed cannot leak, so the second half spares it.
	run(*faults/2, false)
	before := run(*faults/10, true)
	after := run(*faults-*faults/2-*faults/10, true)
	equal(c.machine, "guard", after.PID, before.PID)
	c.until("goroutines and descriptors to be as before", func() bool {
		after = c.guard()
		return after.Goroutines <= before.Goroutines+2 && after.Files <= before.Files+2
	})
	if after.Memory > before.Memory*3/2 {
		t.Errorf("memory grew from %d to %d", before.Memory, after.Memory)
	}
	t.Logf("faults %v; launches %d; goroutines %d → %d; descriptors %d → %d; memory %d → %d MB", c.counts,
		strings.Count(c.read("standin.log"), "launch "), before.Goroutines, after.Goroutines, before.Files, after.Files, before.Memory>>20, after.Memory>>20)
}
