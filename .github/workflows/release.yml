# Publishes one static binary for each tag such as v1.2.0.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/build-static
      - name: Judge a program with it
        run: |
          sudo install target/static/assize /usr/local/bin/
          sudo apparmor_parser -r packaging/apparmor-profile
          assize submit twinprimes examples/twins.c
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md target/static/assize target/static/assize.sha256
        env:
          GH_TOKEN: ${{ github.token }}
  # As a setter's workflow will use it.
  action:
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./
        with:
          version: ${{ github.ref_name }}
          problems: problems/triangle
