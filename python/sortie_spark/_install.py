"""Adds Sortie to a session that has yet to start."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from pyspark import SparkContext
from pyspark.sql import SparkSession

from sortie_spark import _launch

PLUGIN = "dev.sortie.SortiePlugin"


def jar_path() -> str:
    """The plugin's jar, for the Scala version of this environment's Spark."""
    is_2_12 = any((_launch.spark_home() / "jars").glob("scala-library-2.12*"))
    return str(Path(__file__).with_name("sortie_2.12.jar" if is_2_12 else "sortie.jar"))


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Adds Sortie's jar and plugin beside any others. Call it after the builder's own settings."""
    if "spark.remote" in builder._options or "SPARK_REMOTE" in os.environ:
        raise RuntimeError("With Spark Connect, add Sortie to the server. Clients need nothing.")
    if SparkContext._gateway is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        _launch.submit_jars(str(builder._options.pop("spark.jars", "")), jar_path())
        plugins = _launch.inherited("spark.plugins")
    else:
        plugins = [_plugins_of_running_jvm()]
        if "spark.jars" in builder._options:
            builder.config("spark.jars", _launch.listed(builder._options["spark.jars"], jar_path()))
    own = str(builder._options.get("spark.plugins", ""))
    return builder.config("spark.plugins", _launch.listed(*plugins, own, PLUGIN))


def _plugins_of_running_jvm() -> str:
    """Fails unless Sortie is running in it, or can start with its next session."""
    SparkContext._ensure_initialized()
    jvm: Any = SparkContext._jvm
    running = SparkContext._active_spark_context
    conf = jvm.org.apache.spark.SparkConf() if running is None else running.getConf()
    plugins = str(conf.get("spark.plugins", ""))
    if PLUGIN in plugins or running is None:
        if jvm.org.apache.spark.util.Utils.classIsLoadable(PLUGIN):
            return plugins
    raise RuntimeError(
        "Spark's JVM is running already, without Sortie. Restart the kernel, and call "
        "sortie_spark.configure before any session starts. To spark-submit or pyspark, pass: "
        f"--jars {jar_path()} --conf spark.plugins={PLUGIN}"
    )
