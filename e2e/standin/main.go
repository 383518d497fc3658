// Standin imitates Claude Code's registry, hooks, transcript, inbox and composer, for runs with
// more agents or more faults than the real one allows.
// TestContract holds it and the real one to the same facts.
//
// The prompt "HOLD" stays busy until the next prompt,
// and "/clear" starts a new conversation. Every launch and prompt is logged to ~/standin.log.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
	"uuid"

	"github.com/tidwall/gjson"

	"waterbear/core"
	"waterbear/core/codec"
	"waterbear/core/kind/claude"
	"waterbear/core/machine/proc"
	"waterbear/core/machine/store"
)

var version = "2.1.358"

type session struct {
	dir                           claude.Dir
	cwd, id, mode, leaf, settings string
	started                       int64
	lock                          *os.File
}

func main() {
	if err := run(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func run() error {
	s := &session{dir: claude.DirOf(core.ParseEnv(os.Environ())), mode: "auto", started: time.Now().UnixMilli()}
	s.cwd, _ = os.Getwd()
	source := "startup"
	prompts := make(chan string, 64)
	for _, o := range claude.Options(os.Args[1:]) {
		switch o.Flag {
		case "--version":
			fmt.Println(version, "(Claude Code)")
			return nil
		case "--resume":
			s.id = o.Value()
			source = "resume"
		case "--session-id":
			s.id = o.Value()
		case "--permission-mode":
			s.mode = strings.Replace(o.Value(), "manual", "default", 1)
		case "--settings":
			text, _ := os.ReadFile(o.Value())
			s.settings = string(text)
		case "":
			prompts <- o.Value()
		}
	}
	s.id = cmp.Or(s.id, uuid.New().String())
	if _, exists := s.dir.Locate(s.cwd, s.id); exists != (source == "resume") {
		return errors.New(map[bool]string{true: "Session ID is already in use: ", false: "No conversation found with session ID: "}[exists] + s.id)
	}
	log("launch", s.id, strings.Join(os.Args[1:], " "))
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	go listen(prompts)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			prompts <- lines.Text()
		}
	}()
	s.begin(source)
	for {
		select {
		case prompt := <-prompts:
			s.turn(prompt)
		case sig := <-signals:
			s.hook("SessionEnd", `"reason":"other"`)
			_ = os.Remove(s.entry())
			_ = os.Remove(inbox())
			os.Exit(128 + int(sig.(syscall.Signal)))
		}
	}
}

func log(words ...string) {
	_, _ = fmt.Fprintln(store.Log(filepath.Join(os.Getenv("HOME"), "standin.log")), strings.ReplaceAll(strings.Join(words, " "), "\n", " "))
}

func inbox() string { return filepath.Join(os.TempDir(), fmt.Sprint("inbox", os.Getpid())) }

func listen(prompts chan<- string) {
	_ = os.Remove(inbox())
	listener, err := net.Listen("unix", inbox()) //nolint:noctx // it lasts as long as the process
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			if line != "" {
				prompts <- gjson.Get(line, "message.content").Str
			}
			_ = conn.Close()
		}
	}
}

func (s *session) entry() string { return s.dir.Path("sessions", fmt.Sprint(os.Getpid(), ".json")) }

// begin takes a lock that the real one lacks, to catch two bodies on one conversation.
func (s *session) begin(source string) {
	if s.lock != nil {
		_ = s.lock.Close()
	}
	var err error
	if s.lock, err = proc.Lock(filepath.Join(os.TempDir(), s.id+".lock")); errors.Is(err, proc.ErrLocked) {
		log("DOUBLE", s.id)
	}
	s.status("idle")
	s.hook("SessionStart", `"source":"`+source+`"`)
}

func (s *session) status(status string) {
	// This is the composer for screen readers, which the terminal's own echo can fill.
	fmt.Printf("\x1b[2J\x1b[H%s mode on\n$\u00a0", strings.Replace(s.mode, "default", "manual", 1))
	self, _ := proc.Stat(os.Getpid())
	_ = os.MkdirAll(s.dir.Registry(), 0o700)
	_ = os.WriteFile(s.entry(), fmt.Appendf(nil,
		`{"pid":%d,"sessionId":%q,"cwd":%s,"startedAt":%d,"procStart":%q,"version":%q,"entrypoint":"cli","messagingSocketPath":%q,"status":%q,"statusUpdatedAt":%d}`,
		self.PID, s.id, quote(s.cwd), s.started, self.Start, version, inbox(), status, time.Now().UnixMilli()), 0o600)
}

func quote(text string) []byte {
	quoted, _ := codec.Marshal(text)
	return quoted
}

func (s *session) hook(event, fields string) {
	for _, command := range gjson.Get(s.settings, "hooks."+event+".#.hooks.0.command").Array() {
		cmd := exec.Command("/bin/sh", "-c", command.Str) //nolint:noctx // a hook is brief
		cmd.Env = append(os.Environ(), "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "GORACE=atexit_sleep_ms=0 log_path="+os.TempDir()+"/race")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,%s}`, s.id, event, fields))
		_ = cmd.Run()
	}
}

func (s *session) row(fields string) {
	path := s.dir.Transcript(s.cwd, s.id)
	id := uuid.New().String()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = fmt.Fprintf(f, `{"parentUuid":%q,"uuid":%q,"timestamp":%q,"entrypoint":"cli","cwd":%s,"sessionId":%q,%s}`+"\n",
			s.leaf, id, time.Now().UTC().Format(time.RFC3339Nano), quote(s.cwd), s.id, fields)
		_ = f.Close()
		s.leaf = id
	}
}

func (s *session) turn(prompt string) {
	if strings.TrimSpace(prompt) == "/clear" {
		s.hook("SessionEnd", `"reason":"clear"`)
		s.id = uuid.New().String()
		s.leaf = ""
		s.begin("clear")
		return
	}
	id := uuid.New().String()
	about := fmt.Sprintf(`"prompt_id":%q,"permission_mode":%q`, id, s.mode)
	s.status("busy")
	s.hook("UserPromptSubmit", about)
	s.row(fmt.Sprintf(`"type":"user","promptId":%q,"promptSource":"typed","permissionMode":%q,"message":{"role":"user","content":%s}`, id, s.mode, quote(prompt)))
	log("prompt", s.id, prompt)
	if strings.Contains(prompt, "HOLD") {
		return
	}
	answer := quote("Reply to: " + strings.TrimSpace(prompt))
	s.row(fmt.Sprintf(`"type":"assistant","message":{"id":%q,"model":"standin","content":[{"type":"text","text":%s}],"usage":{"input_tokens":100,"output_tokens":25}}`, id, answer))
	s.hook("Stop", fmt.Sprintf(`%s,"last_assistant_message":%s`, about, answer))
	s.status("idle")
}
