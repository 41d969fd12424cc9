"""Builds the wheel with setuptools, once Maven has built the jars that go into it."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from setuptools import build_meta

ROOT = Path(__file__).resolve().parent.parent
JARS = [
    "spark-plugin/target/sortie.jar",
    "spark-plugin/target/sortie_2.12.jar",
    "assess/target/sortie-assess.jar",
]
MAVEN_ARGUMENTS = "-B -ntp -Dquick -DskipTests -Pscala-2.12 -pl spark-plugin,assess -am package"


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str | list[str]] | None = None,
    metadata_directory: str | None = None,
) -> str:
    maven = ROOT / ("mvnw.cmd" if os.name == "nt" else "mvnw")
    subprocess.run([maven, *MAVEN_ARGUMENTS.split()], cwd=ROOT, check=True)
    for jar in JARS:
        shutil.copy(ROOT / jar, ROOT / "python" / "sortie_spark")
    return str(build_meta.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_sdist(
    sdist_directory: str, config_settings: dict[str, str | list[str]] | None = None
) -> str:
    raise RuntimeError("sortie-spark has no sdist: install its wheel, or its git repository")
