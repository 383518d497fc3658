name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - uses: mamba-org/setup-micromamba@v3 # for other versions of tmux
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    env:
      # The runner is disposable, so a job may be loaded into its real launchd.
      WATERBEAR_TEST_LAUNCHD: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - run: make build && scripts/need tmux && bin/waterbear doctor --self-test
      - run: make test

  newest-claude:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - run: make test-newest
