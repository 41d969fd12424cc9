"""The installed wheel, on real PySpark. A JVM lasts as long as its Python, so each gets its own."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
from pyarrow import parquet
from pyspark.sql import SparkSession

import sortie_spark

PLUGIN = "dev.sortie.SortiePlugin"
START = """
import sortie_spark
from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
"""


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_SUBMIT_ARGS", "pyspark-shell")
    monkeypatch.chdir(tmp_path)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def printed_by(code):
    ended = python("-c", START + textwrap.dedent(code))
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.splitlines()


def test_sorts_through_sortie_and_assess_sees_it(tmp_path):
    (tmp_path / "logs").mkdir()
    zipfile.ZipFile(tmp_path / "other.jar", "w").close()
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--jars other.jar pyspark-shell"
    lines = printed_by(
        """
        builder.config("spark.eventLog.enabled", True).config("spark.eventLog.dir", "logs")
        spark = sortie_spark.configure(builder).getOrCreate()
        frame = spark.range(5).orderBy("id", ascending=False)
        print([row.id for row in frame.collect()])
        print(sortie_spark.explain(frame).splitlines()[0])
        print(sortie_spark.explain(spark.range(5).write.partitionBy("id")).splitlines()[0])
        print(sortie_spark.configure(SparkSession.builder).getOrCreate() is spark)
        print("other.jar" in spark.sparkContext._jsc.sc().listJars().toString())
        print(sortie_spark.explain(frame.writeTo("sorted").using("parquet")).splitlines()[0])
        print(sortie_spark.backend(spark))
        spark.stop()
        """
    )
    assert lines[:6] == [
        "[4, 3, 2, 1, 0]",
        "Sort by id DESC NULLS LAST: taken by Sortie",
        "Sort by id, if the write needs one: taken by Sortie",
        "True",
        "True",
        "Sort by id DESC NULLS LAST: taken by Sortie",
    ]
    assert "PU" in lines[6]

    assessed = python("-m", "sortie_spark", "assess", "logs", "--json", "found.json")
    assert "SortieSort [id DESC NULLS LAST]: 5 rows; taken by Sortie" in assessed.stdout
    assert json.loads((tmp_path / "found.json").read_text())["applications"][0]["ranOnSortie"]


def test_writes_a_sorted_table_through_sorties_writer(tmp_path):
    assert Path(__file__).parents[2] not in Path(sortie_spark.jar_path()).parents
    lines = printed_by(
        """
        spark = sortie_spark.configure(builder).getOrCreate()
        spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", False)
        spark.conf.set("spark.sql.shuffle.partitions", 3)
        rows = spark.range(0, 30_000, 1, 2).selectExpr("id", "md5(string(id)) key")
        rows.orderBy("key").write.saveAsTable("sorted")
        by_group = rows.groupBy("key").applyInPandas(lambda group: group, rows.schema)
        print(sortie_spark.explain(by_group))
        """
    )
    assert lines == ["Sort by key ASC NULLS FIRST: taken by Sortie"]

    files = sorted((tmp_path / "spark-warehouse" / "sorted").glob("*.parquet"))
    assert len(files) == 3
    assert all(b"sortie.version" in parquet.read_metadata(file).metadata for file in files)
    written = [row for file in files for row in parquet.read_table(file).to_pylist()]
    expected = [{"id": n, "key": hashlib.md5(b"%d" % n).hexdigest()} for n in range(30_000)]
    assert written == sorted(expected, key=lambda row: row["key"])


def test_says_to_restart_the_kernel_once_a_jvm_runs():
    lines = printed_by(
        """
        spark = builder.getOrCreate()
        print(sortie_spark.explain(spark.range(1)))
        for call in lambda: sortie_spark.configure(builder), lambda: sortie_spark.backend(spark):
            try:
                call()
            except RuntimeError as error:
                print(error)
        """
    )
    assert "left to Spark" in lines[0]
    assert "Restart the kernel" in lines[1]
    assert "started without Sortie" in lines[2]


def test_keeps_other_jars_and_plugins_wherever_they_are_set(tmp_path):
    (tmp_path / "spark-defaults.conf").write_text(
        "#spark.plugins no.Plugin\nspark.plugins = a.Plugin\nspark.jars.ivy /x\nspark.jars\ta.jar\n"
    )
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--conf=spark.plugins=b.Plugin pyspark-shell"
    builder = SparkSession.Builder().config("spark.plugins", " c.Plugin, ")
    builder.config("spark.jars", "b c.jar")
    options = sortie_spark.configure(sortie_spark.configure(builder))._options
    assert options["spark.plugins"] == f"a.Plugin,b.Plugin,c.Plugin,{PLUGIN}"
    assert "spark.jars" not in options
    submitted = shlex.split(os.environ["PYSPARK_SUBMIT_ARGS"])
    assert submitted[:2] == ["--jars", f"a.jar,b c.jar,{sortie_spark.jar_path()}"]
    assert submitted[2:] == ["--conf=spark.plugins=b.Plugin", "pyspark-shell"]


def test_runs_beside_the_users_java_options_and_extensions():
    opens = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"
    os.environ["PYSPARK_SUBMIT_ARGS"] = f'--driver-java-options "{opens}" pyspark-shell'
    lines = printed_by(
        """
        # Spark warns of an extension that it cannot find, and goes on.
        builder.config("spark.sql.extensions", "other.Extension")
        spark = sortie_spark.configure(builder).getOrCreate()
        frame = spark.range(3).orderBy("id", ascending=False)
        print([row.id for row in frame.collect()])
        print("SortieSort" in frame._jdf.queryExecution().executedPlan().toString())
        print(sortie_spark.explain(frame).splitlines()[0])
        print(spark.sparkContext.getConf().get("spark.sql.extensions"))
        print(spark.sparkContext.getConf().get("spark.driver.extraJavaOptions"))
        print(sortie_spark.backend(spark))
        """
    )
    assert lines[:4] == [
        "[2, 1, 0]",
        "True",
        "Sort by id DESC NULLS LAST: taken by Sortie",
        "other.Extension,dev.sortie.SortieExtensions",
    ]
    assert opens in lines[4].split()
    assert "PU" in lines[5]


@pytest.mark.parametrize(
    "others",
    [
        "--driver-java-options '--add-opens=a/b=C -Dd=\"e f\"' pyspark-shell",
        "--driver-java-options=--add-opens=a/b=C --name=a=b pyspark-shell",
        "--name --jars --verbose -c spark.app.name=--jars=x --name '' pyspark-shell",
        "--conf 'spark.plugins.other=x' --conf 'spark.x=spark.jars=y' pyspark-shell --jars z",
    ],
)
@pytest.mark.parametrize("jars", ["--jars 'a=1 b.jar'", "'--jars=a=1 b.jar'"])
def test_changes_no_argument_but_the_jars(others, jars):
    os.environ["PYSPARK_SUBMIT_ARGS"] = f"-v {jars} {others}"
    assert sortie_spark.configure(SparkSession.Builder())._options["spark.plugins"] == PLUGIN
    submitted = shlex.split(os.environ["PYSPARK_SUBMIT_ARGS"])
    assert submitted[:3] == ["--jars", f"a=1 b.jar,{sortie_spark.jar_path()}", "-v"]
    assert submitted[3:] == shlex.split(others)


@pytest.mark.parametrize(
    "arguments, plugins",
    [
        ("", "default.Plugin"),
        ("--properties-file=own.conf", "own.Plugin,more.Plugin"),
        (
            "--load-spark-defaults --properties-file own.conf",
            "default.Plugin,own.Plugin,more.Plugin",
        ),
    ],
)
def test_reads_the_properties_files_that_spark_does(tmp_path, arguments, plugins):
    (tmp_path / "spark-defaults.conf").write_text(
        "spark.plugins old.Plugin\nspark.plugins:default.Plugin"
    )
    (tmp_path / "own.conf").write_text(
        "# C:\\\nspark.plugins own.Plugin,\\\n  more.Plugin\nspark.jars=file\\:/\\u00e9\\ a.jar"
    )
    os.environ["PYSPARK_SUBMIT_ARGS"] = f"{arguments} pyspark-shell"
    options = sortie_spark.configure(SparkSession.Builder())._options
    assert options["spark.plugins"] == f"{plugins},{PLUGIN}"
    jars = shlex.split(os.environ["PYSPARK_SUBMIT_ARGS"])[1].split(",")
    assert jars[:-1] == (["file:/\u00e9 a.jar"] if arguments else [])


def test_refuses_spark_connect():
    with pytest.raises(RuntimeError, match="server"):
        sortie_spark.configure(SparkSession.Builder().remote("sc://127.0.0.1"))


def test_gives_the_jar_for_sparks_scala(tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars" / "scala-library-2.12.18.jar").touch()
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    assert sortie_spark.jar_path().endswith("sortie_2.12.jar")
    assert "META-INF/LICENSE-JCuda.txt" in zipfile.ZipFile(sortie_spark.jar_path()).namelist()
