name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # Code from CUDA 12 runs on drivers from 525.
    container: nvidia/cuda:12.9.1-devel-ubuntu24.04
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git curl unzip python3-pip openjdk-17-jdk-headless
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bin/release dist "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
