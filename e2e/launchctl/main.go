// Launchctl is a strict stand-in for macOS's, with its exit codes and its asynchronous bootout.
// It keeps its state in ~/launchd, where the file "nogui" means that nobody is logged in at the
// screen, and it logs each call to ~/launchd/calls.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"howett.net/plist"

	"waterbear/core/machine/store"
	"waterbear/launchd"
)

var dir = filepath.Join(os.Getenv("HOME"), "launchd")

func main() {
	_ = os.MkdirAll(dir, 0o700)
	status := run(os.Args[1:])
	_, _ = fmt.Fprintln(store.Log(filepath.Join(dir, "calls")), strings.Join(os.Args[1:], " "), "=", status)
	os.Exit(status)
}

// file holds one fact about a job or a domain.
type file string

func fact(target, name string) file {
	return file(filepath.Join(dir, strings.ReplaceAll(target, "/", "_")+name))
}

func (f file) get() string     { text, _ := os.ReadFile(string(f)); return string(text) }
func (f file) set(text string) { _ = os.WriteFile(string(f), []byte(text), 0o600) }

func run(args []string) int {
	if len(args) < 2 || strings.HasPrefix(args[1], "-") {
		return 64
	}
	verb := args[0]
	target := args[1]
	if strings.HasPrefix(target, "gui/") && fact("", "nogui").get() != "" {
		return 125
	}
	loaded := fact(target, ".loaded")
	leaving := fact(target, ".leaving")
	switch {
	case verb == "bootstrap" && len(args) == 3:
		return bootstrap(target, args[2])
	case verb == "print" && strings.Count(target, "/") == 1:
		return 0
	case verb == "print-disabled":
		fmt.Printf("\tdisabled services = {\n\t\t\"other\" => enabled\n%s\t}\n", fact("", "loginitems").get())
		return 0
	case verb == "enable":
		fact(target, ".disabled").set("")
		return 0
	case loaded.get() == "" && verb == "bootout":
		return 3
	case loaded.get() == "":
		return 113
	case verb == "print":
		// A job that was booted out lingers for a few looks, and the domain for one bootstrap more.
		if leaving.get() == "." {
			loaded.set("")
			fact(target, ".busy").set("yes")
		}
		leaving.set(strings.TrimSuffix(leaving.get(), "."))
		return 0
	case verb == "bootout":
		signal(target, syscall.SIGTERM)
		leaving.set("...")
		return 36
	case verb == "kickstart" && leaving.get() == "":
		return kickstart(target, loaded.get())
	}
	return 37
}

func signal(target string, sig syscall.Signal) bool {
	pid, err := strconv.Atoi(fact(target, ".pid").get())
	return err == nil && syscall.Kill(pid, sig) == nil
}

// bootstrap does not start the job, as the real one sometimes does not.
func bootstrap(domain, path string) int {
	var p launchd.Plist
	text := file(path).get()
	if _, err := plist.Unmarshal([]byte(text), &p); err != nil || p.Label == "" {
		return 5
	}
	target := domain + "/" + p.Label
	switch busy := fact(target, ".busy"); {
	case fact(target, ".disabled").get() != "" || fact("", "loginitems").get() != "":
		return 119
	case strings.HasPrefix(domain, "user/") && !slices.Contains(p.LimitLoadToSessionType, "Background"):
		return 134
	case fact(target, ".loaded").get() != "" || busy.get() != "":
		busy.set("")
		return 5
	}
	fact(target, ".pid").set("")
	fact(target, ".loaded").set(text)
	return 0
}

// kickstart runs the plist as it was when it was loaded, with launchd's own bare PATH, and keeps it alive.
func kickstart(target, text string) int {
	var p launchd.Plist
	if _, err := plist.Unmarshal([]byte(text), &p); err != nil || signal(target, 0) {
		return 0
	}
	const keepAlive = `trap 'kill $!; wait; exit' TERM; while [ -d "$0" ]; do "$@" & wait $!; sleep 0.1; done`
	cmd := exec.Command("/bin/sh", append([]string{"-c", keepAlive, dir}, p.ProgramArguments...)...) //nolint:noctx // it outlives us
	cmd.Env = []string{"PATH=/usr/bin:/bin:/usr/sbin:/sbin"}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for name, value := range p.EnvironmentVariables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if cmd.Start() != nil {
		return 78
	}
	fact(target, ".pid").set(strconv.Itoa(cmd.Process.Pid))
	return 0
}
