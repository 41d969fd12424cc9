#!/usr/bin/env bash
# Builds the wheel, and tests it as installed, from outside the checkout.
# PYTHON must have pyspark, pandas, pyarrow, pytest, pip, setuptools and wheel.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --target installed "$root"
PYTHONPATH=$work/installed PYSPARK_PYTHON=$python PYTHONDONTWRITEBYTECODE=1 \
  "$python" -m pytest -p no:cacheprovider "$root/python/tests" "$@"
