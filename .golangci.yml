version: "2"
run:
  build-tags: [kinds]
linters:
  default: standard
  enable:
    - containedctx
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      # These are deferred on things that were only read, or are being thrown away.
      exclude-functions:
        - (*os.File).Close
        - (*os.Root).Close
        - (net.Conn).Close
        - (*waterbear/core/machine/watch.Watcher).Close
        - golang.org/x/sys/unix.Close
        - os.RemoveAll
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: "${base-path}/scripts/lint/rules.go"
    gocyclo:
      min-complexity: 25
    # The import rules of docs/architecture.md.
    depguard:
      rules:
        leaves:
          files: ["${base-path}/core/*.go", "**/launchd/*.go", "**/systemd/*.go", "**/tmux/*.go", "**/transcript/*.go"]
          deny:
            - { pkg: waterbear, desc: "core, launchd, systemd, tmux and transcript import nothing else from the project" }
        pure:
          files: ["${base-path}/core/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "core does no I/O" }
            - { pkg: net$, desc: "core does no I/O" }
            - { pkg: net/http, desc: "core does no I/O" }
        guard:
          files: ["**/core/**", "**/tui/**", "!**/core/guard/**"]
          deny:
            - { pkg: waterbear/core/guard, desc: "only cmd runs the guard; everything else uses the socket" }
        keeper:
          files: ["**/core/guard/**", "!**/core/guard/daemon/**", "!$test"]
          deny:
            - { pkg: os$, desc: "the guard reaches the machine through its interfaces" }
            - { pkg: os/exec, desc: "the guard reaches the machine through its interfaces" }
            - { pkg: waterbear/tmux, desc: "the guard reaches the machine through its interfaces" }
            - { pkg: waterbear/core/machine/host, desc: "only the daemon knows the real machine" }
        claude:
          files: ["$all", "!**/core/kind/**", "!**/core/archive/**", "!**/e2e/**"]
          deny:
            - { pkg: waterbear/core/kind/claude$, desc: "only the Claude kind and the archive know Claude Code" }
        upward:
          files: ["**/core/**"]
          deny:
            - { pkg: waterbear/tui, desc: "the core does not draw" }
            - { pkg: waterbear/e2e, desc: "the product does not depend on its tests" }
        dashboard:
          files: ["**/tui/**", "!$test"]
          deny:
            - { pkg: os$, desc: "the dashboard has no files of its own" }
            - { pkg: waterbear/core/machine, desc: "the dashboard reaches a machine only through core/api" }
            - { pkg: waterbear/core/kind, desc: "the dashboard reaches a machine only through core/api" }
            - { pkg: waterbear/tmux, desc: "it is handed the attach command" }
  exclusions:
    rules:
      - { path: _test\.go, linters: [unparam], text: always receives } # a helper names its agent, though most tests have one
      # Existing mirrors have X25519 keys, and the age of most distributions, which must open a mirror, takes no newer kind.
      - { linters: [staticcheck], text: "SA1019: filippo.io/age\\.\\w+X25519" }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
