"""Sorts through Sortie from Python: under spark-submit, or as a client of the given Connect server."""

import contextlib
import io
import sys
from collections.abc import Iterator

import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import pandas_udf

ROWS = 10_000
KEYS = [row * 7919 % ROWS for row in range(ROWS)]


def assert_sortie_ran(query: DataFrame) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as plan:
        query.explain()
    assert "SortieSort" in plan.getvalue(), plan.getvalue()


def length(texts: pd.Series) -> pd.Series:
    return texts.str.len()


def unchanged(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    return batches


def first_of_group(group: pd.DataFrame) -> pd.DataFrame:
    return group.nsmallest(1, "k")[["k"]]


def main() -> None:
    builder = SparkSession.builder
    spark = (builder.remote(sys.argv[1]) if sys.argv[1:] else builder).getOrCreate()
    # A Connect client sees only the plan before it runs, which has the sort only when not adaptive.
    spark.conf.set("spark.sql.adaptive.enabled", not sys.argv[1:])
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    rows = spark.range(ROWS).selectExpr(f"id * 7919 % {ROWS} k", "string(id) s")
    expected = sorted((key, str(row)) for row, key in enumerate(KEYS))

    for arrow in (True, False):
        spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", arrow)
        ordered = rows.orderBy("k")
        assert list(ordered.toPandas().itertuples(index=False, name=None)) == expected
        assert_sortie_ran(ordered)

    lengths = rows.orderBy("k").select(pandas_udf(length, "int")("s"))
    assert [row[0] for row in lengths.collect()] == [len(text) for _, text in expected]
    assert_sortie_ran(lengths)

    mapped = rows.orderBy("k").mapInPandas(unchanged, rows.schema)
    assert [tuple(row) for row in mapped.collect()] == expected
    assert_sortie_ran(mapped)

    firsts = rows.groupBy(rows.k % 5).applyInPandas(first_of_group, "k long")
    assert sorted(row.k for row in firsts.collect()) == list(range(5))
    assert_sortie_ran(firsts)

    if not sys.argv[1:]:
        print(spark._jvm.dev.sortie.Sortie.explain(rows.orderBy("k")._jdf))
    print("Python got the right rows")


main()
