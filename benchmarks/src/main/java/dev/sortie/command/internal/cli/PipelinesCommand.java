package dev.sortie.command.internal.cli;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.pipelines.PipelineRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pipelines",
    sortOptions = false,
    description =
        "Runs drawn pipeline jobs on stock Spark and on each back end, and keeps the event log for 'bench assess'.")
final class PipelinesCommand implements Callable<Integer> {
  private static final long ROWS_PER_CORE = 400_000;

  @Parameters(paramLabel = "DIR", description = "The folder for the event log.")
  Path logs = Path.of("");

  @Option(
      names = "--seeds",
      split = ",",
      paramLabel = "N",
      description = "Each draws 20 jobs. Default: 1,2,3.")
  List<Integer> seeds = List.of(1, 2, 3);

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows of a table of middling width. Default: 400,000 a core.")
  @Nullable Long rows;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Runs of each side, after two warm-ups. Default: ${DEFAULT-VALUE}.")
  int repeats = 3;

  @Option(
      names = "--parts",
      paramLabel = "N",
      description = "How many commands share the jobs. Default: ${DEFAULT-VALUE}.")
  int parts = 1;

  @Option(names = "--part", paramLabel = "N", description = "Which of those this is, from 1.")
  int part = 1;

  @Mixin SparkOptions sparkOptions = new SparkOptions();

  @Override
  public Integer call() throws IOException {
    if (repeats < 1 || part < 1 || part > parts || (rows != null && rows < 1000)) {
      throw new Failure(
          "--repeats must be at least 1, --part from 1 to --parts, and --rows at least 1000");
    }
    SparkConf conf =
        sparkOptions
            .conf("sortie bench pipelines")
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.dir", Files.createDirectories(logs).toUri().toString());
    try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate()) {
      long size =
          Objects.requireNonNullElse(
              rows, ROWS_PER_CORE * spark.sparkContext().defaultParallelism());
      new PipelineRuns(spark, sparkOptions.data, size).run(seeds, part, parts, repeats);
    }
    return 0;
  }
}
