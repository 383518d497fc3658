package e2e

import (
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"

	"waterbear/e2e/rig"
)

func BenchmarkHosts(t *testing.B) {
	const hosts, delay = 20, 25 * time.Millisecond
	b := newBench(t, standin)
	var far bench
	var wire *rig.Wire
	for i := range hosts {
		far = newBench(t, standin)
		name := fmt.Sprint("far", i)
		wire = b.reach(far.machine, name)
		far.wb("install", "max")
		b.wb("host", "add", name)
	}
	last := fmt.Sprint("far", hosts-1)
	b.commands(7, b.start(), "list --json", "show "+last+":max")
	g := b.open()
	defer g.close()
	g.until(last)
	time.Sleep(3 * time.Second)
	wire.Delay.Store(int64(delay))
	b.report("a far change to the screen; floor is the delay", far.change(g, "max"), delay)
	go func() { _, _ = io.Copy(io.Discard, g) }()
	wire.Delay.Store(0)
	id, path := b.generate(b.Proj, 100<<20, chat)
	b.wb("install", "big", "--session", id)
	floor := b.time(1, "sh", "-c", "ssh -C "+last+" 'cat >copy' <"+path)
	b.report("move 100 MB; floor is ssh -C", b.time(1, "waterbear", "move", "big", "--to", last, "--yes"), floor)
	if runtime.GOOS == "linux" {
		b.rest(g.pid)
	}
}
