name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: .ci/run

  # The suites of the hooks and the runner install their runtimes with apt, so these systems run the
  # unit tests and one real crash.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup default 1.95
      - run: cargo test --locked --workspace --lib
      - run: cargo test --locked --bins
      - run: cargo run --locked -- demo
      - run: cargo run --locked -- graph --self-test
