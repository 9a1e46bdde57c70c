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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: .ci/run
        env:
          TORCH: torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
