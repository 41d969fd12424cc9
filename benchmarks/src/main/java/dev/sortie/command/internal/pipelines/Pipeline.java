package dev.sortie.command.internal.pipelines;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/**
 * One drawn job.
 *
 * @param columns those of the table that it reads
 * @param sink a codec of Parquet's, or else a format
 */
record Pipeline(
    int seed,
    PipelineStep step,
    PipelineTable table,
    List<String> columns,
    String sql,
    String group,
    String sink,
    int partitions) {
  private static final List<String> SINKS =
      List.of(
          "snappy", "snappy", "snappy", "snappy", "snappy", "snappy", "zstd", "zstd", "json",
          "noop");

  /** A job of each step. Tables and variants take turns from seed to seed, to cover them evenly. */
  static List<Pipeline> draw(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return Stream.of(PipelineStep.values()).map(step -> draw(seed, step, random)).toList();
  }

  private static Pipeline draw(int seed, PipelineStep step, SplittableRandom random) {
    List<PipelineTable> tables =
        Stream.of(PipelineTable.values())
            .filter(table -> table.isText() == (step == PipelineStep.INGESTED))
            .toList();
    int turn = Math.floorDiv(seed, 2) + step.position();
    PipelineTable table = tables.get(Math.floorMod(turn + 3 * seed, tables.size()));
    List<String> columns = new ArrayList<>(PipelineTable.KEYS);
    table.payloadNames().stream()
        .filter(name -> name.equals("label") || random.nextInt(5) > 0)
        .forEach(columns::add);
    String text = columns.contains("label") ? "label" : "string(item)";
    String key = pick(List.of("id", "ts, id", "owner, ts", "amount DESC, id", ":text, id"), random);
    String group = pick(List.of("item", "item", "owner"), random);
    String sql =
        step.variants
            .get(Math.floorMod(turn, step.variants.size()))
            .replace(":key", key.replace(":text", sortsText(step, table) ? "label" : "day"))
            .replace(":group", group)
            .replace(":text", text);
    String sink = pick(step.writesFolders() ? SINKS.subList(0, 8) : SINKS, random);
    return new Pipeline(
        seed,
        step,
        table,
        columns,
        sql,
        group,
        sink,
        pick(List.of(200, 200, 200, 32, 600), random));
  }

  private static boolean sortsText(PipelineStep step, PipelineTable table) {
    return step != PipelineStep.RANKED && table.payloadNames().contains("label");
  }

  private static <T> T pick(List<T> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }

  String name() {
    return "seed%d-%s-%s-%s".formatted(seed, step.label(), table.label(), sink);
  }

  Map<String, String> settings() {
    return Map.of("spark.sql.shuffle.partitions", Integer.toString(partitions));
  }

  void run(SparkSession spark, String output) {
    Dataset<Row> rows =
        spark.sql(
            "WITH t AS (SELECT %s FROM %s) %s"
                .formatted(String.join(", ", columns), table.name(), sql));
    DataFrameWriter<Row> writer =
        (step == PipelineStep.DISTINCT ? rows.dropDuplicates(group) : rows).write();
    if (step.writesFolders()) {
      writer.partitionBy("day");
    }
    switch (sink) {
      case "json", "noop" -> writer.format(sink);
      default -> writer.format("parquet").option("compression", sink);
    }
    writer.mode(SaveMode.Overwrite).save(output);
  }
}
