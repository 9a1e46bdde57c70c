# Publishes to PyPI when a tag such as v0.1.0 is pushed. PyPI must list this workflow, with the environment `pypi`,
# as the project's trusted publisher; no token is stored. This workflow has never been run.
name: publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: The tag is the version in settings.ini
        run: grep -qxF "version = ${GITHUB_REF_NAME#v}" settings.ini
      - run: .ci/run
        env:
          TORCH: torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      - run: pipx run build
      - run: pipx run twine check --strict dist/*
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
