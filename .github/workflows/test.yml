name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    env:
      # The runner is disposable, so a job may be loaded into its real launchd.
      WATERBEAR_TEST_LAUNCHD: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the first release
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test
