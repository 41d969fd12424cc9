name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    # It has the release's nvcc, so the kernels are compiled, and tested on the fake driver.
    container: nvidia/cuda:12.9.1-devel-ubuntu24.04
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git curl unzip python3-venv
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
