name: release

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
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, native: true }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, native: true }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, apt: musl }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, apt: musl }
          - { target: x86_64-pc-windows-gnu, os: ubuntu-24.04, apt: gcc-mingw-w64-x86-64-win32 }
          - { target: aarch64-apple-darwin, os: macos-latest, native: true }
          - { target: x86_64-apple-darwin, os: macos-latest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup default 1.95 && rustup target add ${{ matrix.target }}
      - run: sudo apt-get update && sudo apt-get install -y ${{ matrix.apt }}
        if: matrix.apt
      - run: pip install -r packaging/requirements.txt uv
      - run: packaging/release ${{ matrix.target }}
      - run: packaging/try-installs
        if: matrix.native
      - uses: actions/upload-artifact@v6
        with:
          name: gb-${{ matrix.target }}
          path: dist

  # It is built on Linux, as packaging/try-systems builds it.
  windows:
    needs: build
    runs-on: windows-latest
    timeout-minutes: 15
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v7
        with:
          name: gb-x86_64-pc-windows-gnu
      - run: pip install ./*.whl && gb demo && gb graph --self-test
