name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.x", parts: lint python scripts long faults platforms client clients package }
          - { os: ubuntu-22.04, python: "3.8", parts: python scripts long faults platforms }
          - { os: macos-latest, parts: python scripts long faults platforms client }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests install an earlier release
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: matrix.python
        uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y zsh bfs bubblewrap socat
      - name: Put the stock bash, Python and tools first
        if: runner.os == 'macOS'
        run: printf '%s\n' /usr/bin /bin >>"$GITHUB_PATH"
      - name: Test
        env:
          PARTS: ${{ matrix.parts }}
        run: |
          status=0
          for part in $PARTS; do bash tests/run.sh "$part" || status=1; done
          exit "$status"
