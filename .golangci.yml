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
            - { pkg: net, desc: "core does no I/O" }
        guard:
          files: ["**/core/**", "**/tui/**"]
          deny:
            - { pkg: waterbear/core/guard, desc: "only cmd runs the guard; everything else uses the socket" }
        upward:
          files: ["**/core/**"]
          deny:
            - { pkg: waterbear/tui, desc: "the core does not draw" }
            - { pkg: waterbear/e2e, desc: "the product does not depend on its tests" }
        dashboard:
          files: ["**/tui/**", "!$test"]
          deny:
            - { pkg: os$, desc: "the dashboard has no files of its own" }
            - { pkg: waterbear/core/machine/store, desc: "the dashboard has no files of its own" }
            - { pkg: waterbear/tmux, desc: "it is handed the attach command" }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
