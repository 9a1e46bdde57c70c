# This workflow has never been run. The tests themselves have been run only on Linux.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: .ci/run
        env:
          TORCH: torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

  # The Makefile and .ci/run are for Linux and apt, so elsewhere the notebooks and tests are run directly.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install torch==2.13.0 -e ".[lab,tensorboard,dev]"
      - run: python -m pytest -q --nbval-lax --nbval-current-env -n 2 --dist loadfile --ignore tests/test_browser.py
        env:
          OMP_NUM_THREADS: "1"
