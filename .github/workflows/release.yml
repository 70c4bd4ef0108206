# NOT YET RUN: only actionlint has checked this file. See packaging/README.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows:
    name: Tests on Windows (not yet run)
    runs-on: windows-2022
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python run.py test

  macos:
    name: Tests on macOS (not yet run)
    runs-on: macos-15
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python run.py test

  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux package runs only on systems as new as the one that built it.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import addi_desktop; print(addi_desktop.__version__)')"
      - name: Install what the build and the smoke test need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y < packaging/linux/build-packages.txt
      - run: python packaging/build.py
      - name: Try the package
        if: runner.os == 'Linux'
        run: python packaging/smoke.py dist/*.deb
      - name: Start the program
        if: runner.os == 'Windows'
        run: build/bundle/addi-desktop/addi.exe status
      - name: Start the app
        if: runner.os == 'macOS'
        run: build/bundle/Addi.app/Contents/MacOS/addi status
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [windows, macos, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum addi-desktop* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes addi-desktop* SHA256SUMS
