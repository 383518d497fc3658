package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"waterbear/core/machine/proc"
)

// released is built as `make build` builds it.
var released = program("waterbear", "./cmd/waterbear", "-trimpath", "-tags=netgo,osusergo", "-ldflags=-s -w")

// bench reports medians in milliseconds, each beside its floor from the same run.
type bench struct {
	*machine
	b *testing.B
}

func newBench(b *testing.B, agent func() (string, error)) bench {
	return bench{newMachine(b, released, agent), b}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(runs int, measure func() time.Duration) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = measure()
	}
	return middle(times)
}

func middle(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// line prints one row of the results. A benchmark's own metrics would all share one line.
func (b bench) line(what, result string) {
	fmt.Printf("%-34s %-36s %s\n", strings.TrimPrefix(b.b.Name(), "Benchmark"), what, result)
	b.b.ReportMetric(0, "ns/op")
}

func (b bench) report(what string, took, floor time.Duration) {
	b.line(what, fmt.Sprintf("%9.1f ms   floor %7.1f ms   × %.2f", ms(took), ms(floor), ms(took)/ms(floor)))
}

// quietly times a program, with its output thrown away.
func (b bench) quietly(words ...string) time.Duration {
	cmd := b.Command(words...)
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"PostToolUse","session_id":"s"}`)
	took := timed(func() { _ = cmd.Run() })
	if status := cmd.ProcessState.ExitCode(); status != 0 {
		b.b.Fatalf("%q: status %d: %s", words[:min(len(words), 5)], status, b.Run(words...))
	}
	return took
}

// peak watches a program's memory. The kernel's own figure for a child includes its parent's.
func (b bench) peak(words ...string) (most int64) {
	cmd := b.Command(words...)
	b.check(cmd.Start())
	for info, err := proc.Stat(cmd.Process.Pid); err == nil; info, err = proc.Stat(cmd.Process.Pid) {
		most = max(most, info.RSS)
		time.Sleep(time.Millisecond)
	}
	b.check(cmd.Wait())
	return most
}

func (b bench) time(runs int, words ...string) time.Duration {
	return median(runs, func() time.Duration { return b.quietly(words...) })
}

// start is the floor of any command: the same program, doing nothing.
func (b bench) start() time.Duration { return b.time(21, "waterbear", "--version") }

func (b bench) commands(runs int, floor time.Duration, lines ...string) {
	for _, line := range lines {
		b.report(line, b.time(runs, append([]string{"waterbear"}, strings.Fields(line)...)...), floor)
	}
}
