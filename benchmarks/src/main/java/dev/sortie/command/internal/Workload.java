package dev.sortie.command.internal;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import picocli.CommandLine;

/** The benchmark's queries. */
enum Workload {
  LONGS,
  LINEITEM,
  LONGS_WITHIN,
  LINEITEM_WITHIN,
  COMMENT,
  WINDOW,
  JOIN,
  TOPK,
  WRITE,
  RECORDS;

  static Workload named(String name) {
    return Stream.of(values())
        .filter(workload -> workload.toString().equalsIgnoreCase(name.strip().replace('_', '-')))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + name + "' is not one of " + List.of(values())));
  }

  static List<SortKey> lineitemKeys() {
    return List.of(SortKey.asc("l_shipdate"), SortKey.asc("l_partkey"));
  }

  boolean readsLineitem() {
    return this != LONGS && this != LONGS_WITHIN && this != WRITE && this != RECORDS;
  }

  /** Generates the input if it is not there yet. */
  Job job(GeneratedData data) {
    Dataset<Row> input =
        readsLineitem() ? data.lineitem() : this == RECORDS ? data.records() : data.longs();
    List<SortKey> keys = readsLineitem() ? lineitemKeys() : List.of(SortKey.asc("k"));
    return switch (this) {
      case LONGS, LINEITEM, RECORDS -> SortJob.orderBy(input, keys);
      case LONGS_WITHIN, LINEITEM_WITHIN -> SortJob.withinPartitions(input, keys);
      case COMMENT -> SortJob.orderBy(input, List.of(SortKey.asc("l_comment")));
      case WINDOW -> SortJob.window(input);
      case JOIN -> SortJob.join(input);
      case TOPK -> new TopKJob(input);
      case WRITE -> new WriteJob(input, keys, data.output());
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
