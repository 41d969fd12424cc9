"""The settings that PySpark's JVM gets from outside a session's builder."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from pyspark.find_spark_home import _find_spark_home

SUBMIT_ARGUMENTS = "PYSPARK_SUBMIT_ARGS"


def spark_home() -> Path:
    return Path(_find_spark_home())


def _arguments() -> list[str]:
    """With each flag apart from its value."""
    words = shlex.split(os.environ.get(SUBMIT_ARGUMENTS, ""))
    return [part for word in words for part in word.split("=", 1 if word[:2] == "--" else 0)]


def _values_of(*flags: str) -> list[str]:
    words = _arguments()
    return [value for flag, value in zip(words, words[1:]) if flag in flags]


def inherited(key: str) -> list[str]:
    """Each value that the setting has, which a builder's own would replace."""
    folder = Path(os.environ.get("SPARK_CONF_DIR", spark_home() / "conf"))
    named = _values_of("--properties-file")
    file = Path(named[-1]) if named else folder / "spark-defaults.conf"
    lines = file.read_text("utf-8").replace("\\\n", "").splitlines() if file.is_file() else []
    assignment = re.compile(rf"\s*{re.escape(key)}(?:\s*[=:]|\s)(.*)")
    matches = map(assignment.fullmatch, lines + _values_of("--conf", "-c"))
    return [match[1] for match in matches if match]


def listed(*lists: str) -> str:
    """Joins comma-separated lists, with no item twice."""
    items = (item.strip() for item in ",".join(lists).split(","))
    return ",".join(dict.fromkeys(filter(None, items)))


def submit_jars(*more: str) -> None:
    """A builder's spark.jars would replace what the launcher finds, its packages included."""
    jars = listed(*inherited("spark.jars"), *_values_of("--jars"), *more)
    words = _arguments()
    while "--jars" in words[:-1]:
        del words[words.index("--jars") : words.index("--jars") + 2]
    os.environ[SUBMIT_ARGUMENTS] = shlex.join(["--jars", jars, *(words or ["pyspark-shell"])])
