name: CI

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
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - name: The API suite in desktop VS Code
        run: xvfb-run -a npm test -- vscode
      - run: npm run package -- --all --npm
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            *.vsix
            *.tgz
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots
          path: .cache/screenshots
          include-hidden-files: true

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm test -- unit system vscode
      - run: npm run package
