name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all-checks:
    runs-on: ubuntu-24.04
    container: { image: "rust:1-bookworm", options: --init }
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup component add clippy rustfmt && git config --global --add safe.directory "$PWD"
      - run: .ci/run

  # .ci/run has Arm only under emulation.
  tests-on-arm:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --locked -- --include-ignored

  performance:
    if: github.event_name == 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      # HEAD is the pull request merged into its base branch. The event's `base.sha` can lag behind that merge.
      - name: Gate each engine against the base branch
        run: scripts/perf-gate 'HEAD^1' --summary "$GITHUB_STEP_SUMMARY"
