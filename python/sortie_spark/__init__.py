"""Sortie, the GPU sort plugin for Apache Spark, for PySpark."""

from sortie_spark._install import configure, jar_path
from sortie_spark._session import backend, explain

__all__ = ["backend", "configure", "explain", "jar_path"]
