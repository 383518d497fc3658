# Each target installs what it is missing: see scripts/need.
PREFIX ?= $(HOME)/.local
# scripts/need puts Node.js here on a machine whose own is too old.
export PATH := $(CURDIR)/.tools/node/bin:$(PATH)
TESTFLAGS ?=
BENCH ?= .
SEEDS ?= 50000
FAULTS ?= 1000
REAL_FAULTS ?= 200
# The oldest and the newest that conda-forge has, of those that waterbear runs on.
TMUXES ?= 3.2a 3.6a
# A tag such as v1.2.3 makes a release. Anything else is a development build, and says so.
VERSION ?= $(shell git describe --tags --exact-match --dirty=-modified 2>/dev/null | sed 's/^v//')
BUILD = CGO_ENABLED=0 go build -trimpath -buildvcs=auto -ldflags "-s -w -X main.version=$(VERSION)"

.PHONY: build run install test cover fixtures test-tmux test-newest test-kinds test-vm chaos fuzz bench lint demo screenshot docs dist

build:
	$(BUILD) -o bin/waterbear ./cmd/waterbear

run: build
	@scripts/need tmux git
	bin/waterbear

install: build
	@scripts/need tmux git
	mkdir -p "$(PREFIX)/bin"
	cp bin/waterbear "$(PREFIX)/bin/.waterbear.new"
	mv "$(PREFIX)/bin/.waterbear.new" "$(PREFIX)/bin/waterbear"

# The end-to-end tests build the program themselves, so the test cache cannot tell when it has changed.
test:
	@scripts/need tmux git age sshd claude agents
	go test -count 1 -parallel 3 -timeout 14m $(TESTFLAGS) ./...

cover:
	@scripts/need tmux git age
	scripts/cover

fixtures:
	@scripts/need tmux claude
	go test -count 1 -run 'TestScreens|TestTheFirstRelease' ./e2e -args \
		-record-screens "$(CURDIR)/core/kind/claude/testdata/screens" -record-format-1 "$(CURDIR)/core/machine/store/testdata/format1"

test-tmux:
	@scripts/need git age sshd claude agents $(TMUXES:%=tmux-%)
	for version in $(TMUXES); do \
		WATERBEAR_TEST_TMUX="$(CURDIR)/.tools/tmux-$$version/bin/tmux" go test -count 1 -parallel 3 -timeout 14m $(TESTFLAGS) ./e2e || exit; \
	done

test-newest:
	@scripts/need tmux git age sshd agents newest
	npm list --prefix .tools/newest --depth 0
	WATERBEAR_TEST_CLAUDE=newest go test -count 1 -parallel 3 -timeout 14m $(TESTFLAGS) ./e2e

test-kinds:
	@scripts/need tmux claude kinds
	go test -tags kinds -count 1 -run TestShippedKinds ./e2e

test-vm:
	@scripts/need qemu claude
	e2e/vm/run

chaos:
	@scripts/need tmux claude
	go test -count 1 -timeout 60m -run TestThePromises ./core/guard -args -seeds $(SEEDS)
	go test -count 1 -timeout 60m -v -run 'Test(Real)?Chaos' ./e2e -args -faults $(FAULTS) -agents 20 -real-faults $(REAL_FAULTS)

fuzz:
	go test -run '^$$' -fuzz FuzzTranscript -fuzztime 20s ./transcript
	go test -run '^$$' -fuzz FuzzScreen -fuzztime 20s ./core/kind/claude
	go test -run '^$$' -fuzz FuzzSocket -fuzztime 20s ./core/api
	go test -run '^$$' -fuzz FuzzMarkdown -fuzztime 20s ./tui/markdown
	go test -run '^$$' -fuzz FuzzPlanner -fuzztime 20s ./core

bench:
	@scripts/need tmux git sshd rg claude agents
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./e2e

lint:
	@scripts/need lint actionlint
	test -z "$$(gofmt -l $$(git ls-files '*.go'))"
	go vet ./...
	go vet -tags chaos,kinds ./...
	.tools/bin/golangci-lint run ./...
	.tools/bin/actionlint

demo:
	@scripts/need tmux git claude
	go run ./e2e/demo

screenshot:
	@scripts/need tmux git claude
	go run ./e2e/demo -picture docs/dashboard.svg

docs: build
	bin/waterbear _manual commands >docs/commands.md
	bin/waterbear _manual keys >docs/keys.md

dist:
	@scripts/need nfpm
	scripts/dist "$(VERSION)"
