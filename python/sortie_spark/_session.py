"""Asks a running session about Sortie."""

from __future__ import annotations

from typing import Any

from pyspark import SparkContext
from pyspark.sql import DataFrame, DataFrameWriter, DataFrameWriterV2, SparkSession

ENTRY_CLASS = "dev.sortie.Sortie"


def explain(query: DataFrame | DataFrameWriter | DataFrameWriterV2) -> str:
    """A line for each sort, saying whether Sortie takes it. Nothing is run or written.

    It takes a frame, a writer such as ``df.write.partitionBy("day")`` or
    ``df.writeTo("db.events")``, or the result of ``spark.sql("EXPLAIN INSERT ...")``.
    """
    jvm: Any = SparkContext._jvm
    if jvm is None:
        raise RuntimeError("Under Spark Connect use df.explain(), which shows Sortie's sorts.")
    if not jvm.org.apache.spark.util.Utils.classIsLoadable(ENTRY_CLASS):
        return "Every sort is left to Spark, because the session started without Sortie's jar."
    if isinstance(query, DataFrameWriter):
        return str(jvm.dev.sortie.Sortie.explain(query._jwrite))
    if isinstance(query, DataFrameWriterV2):
        return str(jvm.dev.sortie.Sortie.explain(query._jwriter))
    if not isinstance(query, DataFrame):
        kind = type(query).__name__
        raise TypeError(f"explain takes a DataFrame or its .write or .writeTo, not a {kind}")
    return str(jvm.dev.sortie.Sortie.explain(query._jdf))


def backend(spark: SparkSession) -> str:
    """Names an executor's back end, and says why it is that one."""
    # Spark takes extensions from the context, where the plugin adds its own. A builder's value
    # hides that in the session, which is all that a Spark Connect client has.
    settings = spark.sparkContext.getConf() if isinstance(spark, SparkSession) else spark.conf
    if "dev.sortie." not in str(settings.get("spark.sql.extensions", "")):
        raise RuntimeError("This session started without Sortie: see sortie_spark.configure.")
    asked = spark.range(0, 1, 1, 1).selectExpr(f"reflect('{ENTRY_CLASS}', 'backend')")
    return str(asked.collect()[0][0])
