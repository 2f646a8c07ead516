# Pushing a tag such as v0.1.0 publishes an archive for each system, and the workbench. A run by hand publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  workbench:
    uses: ./.github/workflows/workbench.yml

  build:
    strategy:
      matrix:
        include:
          # A program needs the glibc that it was built with, or a later one. This has 2.28, of 2018.
          - { system: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "almalinux:8" }
          - { system: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, container: "almalinux:8" }
          - { system: macos-arm64, runner: macos-latest, target: aarch64-apple-darwin }
          - { system: macos-x64, runner: macos-latest, target: x86_64-apple-darwin }
          - { system: windows-x64, runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      # Windows does not come with Visual C++'s library.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - if: matrix.container
        run: |
          dnf install -y gcc git tar
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v7
      - run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable install --locked --path crates/oddsmith --target "$TARGET" --root built
      - uses: actions/upload-artifact@v7
        with:
          name: program-${{ matrix.system }}
          path: built/bin

  pack:
    needs: [workbench, build]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: built
      - run: |
          for folder in built/program-*; do
            .github/pack.py "${folder#built/program-}" "$folder"/* built/workbench release
          done
          cp built/workbench/index.html release/workbench.html
          cp built/workbench/NOTICES.txt release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release

  # As a designer would: with the archive and no copy of the repository, and on Linux in a system with nothing added.
  try:
    needs: pack
    strategy:
      matrix:
        include:
          - { system: linux-x64, runner: ubuntu-24.04, container: "debian:12-slim" }
          - { system: linux-arm64, runner: ubuntu-24.04-arm, container: "debian:12-slim" }
          - { system: macos-arm64, runner: macos-latest }
          - { system: macos-x64, runner: macos-latest }
          - { system: windows-x64, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      FOLDER: oddsmith-${{ matrix.system }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: |
          if [ -f "$FOLDER.zip" ]; then unzip -q "$FOLDER.zip"; else tar xzf "$FOLDER.tar.gz"; fi
          cd "$FOLDER"
          ./oddsmith check scenarios
          ./oddsmith new mine/day --from adventuring_day
          ./oddsmith run mine/day.odds
          ./oddsmith run scenarios/gieden/healing_triage.odds
          test -s reports/day/report.html

  publish:
    if: github.event_name == 'push'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
