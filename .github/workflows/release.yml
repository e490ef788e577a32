# A tag such as v0.1.0 makes a draft release. Started by hand, it only builds and tries the archives.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, because a binary needs the glibc that it was built on.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      # With no clang for WebAssembly installed, the build downloads wasi-sdk.
      - run: cargo build --release --locked --bin witmoot
      - run: node release/pack.js "target/release/witmoot$ENDING" dist && cp release/try.mjs dist
        env:
          ENDING: ${{ runner.os == 'Windows' && '.exe' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist
          if-no-files-found: error

  # On fresh machines, with no checkout.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: ${{ matrix.system }}
      - if: runner.os == 'Windows'
        run: 7z x witmoot-*.zip && node try.mjs witmoot-*/witmoot.exe
      - if: runner.os != 'Windows'
        run: tar -xzf witmoot-*.tar.gz && node try.mjs witmoot-*/witmoot

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Describe the release for the MCP registry
        run: |
          node release/registry.js "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME" dist/*.mcpb > dist/server.json
          pipx run check-jsonschema --schemafile "$(jq -r ".[\"\$schema\"]" server.json)" dist/server.json
      - name: Make the draft
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum witmoot-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes witmoot-* SHA256SUMS server.json
