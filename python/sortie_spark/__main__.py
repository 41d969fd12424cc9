"""The sortie-spark command."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from sortie_spark._launch import spark_home


def main() -> int:
    parser = argparse.ArgumentParser(prog="sortie-spark")
    commands = parser.add_subparsers(required=True, dest="command")
    commands.add_parser(
        "assess", add_help=False, help="say from Spark's event logs what Sortie would save"
    )
    _, arguments = parser.parse_known_args()
    submit = spark_home() / "bin" / ("spark-submit.cmd" if os.name == "nt" else "spark-submit")
    jar = Path(__file__).with_name("sortie-assess.jar")
    environment = {**os.environ, "SPARK_HOME": str(spark_home())}
    # Whatever spark-defaults.conf says, no cluster is needed.
    local = ["--master", "local", "--deploy-mode", "client"]
    return subprocess.run([submit, *local, jar, *arguments], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
