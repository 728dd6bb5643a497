name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/goal-state${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo build --release --locked --target "$TARGET"
      - name: Finish a goal with the binary
        run: GOAL_STATE="$PWD/$BINARY" sh examples/tour.sh
      - name: Pack it with its manual and completions
        run: |
          test "v$("$BINARY" --version | cut -d' ' -f2)" = "$GITHUB_REF_NAME"
          name="goal-state-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/completions" dist
          cp "$BINARY" README.md CHANGELOG.md LICENSE "$name"
          "$BINARY" man > "$name/goal-state.1"
          for shell in bash zsh fish powershell; do
            "$BINARY" completions "$shell" > "$name/completions/goal-state.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar -czf "dist/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum goal-state-* > SHA256SUMS)
          awk '/^## /{ n++; next } n == 1' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --notes-file notes.md
