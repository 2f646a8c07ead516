# Builds the workbench, with the notices of all that is shipped, for the other two workflows.
name: Workbench

on: workflow_call

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown
      - run: crates/workbench/build
      - run: |
          mkdir site
          cp target/workbench/index.html site
          .github/notices.py > site/NOTICES.txt
      - uses: actions/upload-artifact@v7
        with:
          name: workbench
          path: site
