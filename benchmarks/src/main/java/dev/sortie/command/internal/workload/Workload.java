package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Library;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The benchmark's queries, some of which are families. {@link Jobs} defines them. */
public enum Workload {
  LONGS,
  LINEITEM,
  LONGS_WITHIN,
  LINEITEM_WITHIN,
  COMMENT,
  WINDOW,
  JOIN,
  TOPK,
  WRITE,
  RUNNING,
  EVENTS,
  EVENTS_FILTERED,
  EVENTS_DEDUP,
  EVENTS_SESSIONS,
  EVENTS_MOVING,
  WRITE_EVENTS,
  WRITE_PARTITIONED,
  WRITE_DEDUP,
  WRITE_ZSTD,
  WRITE_LINEITEM,
  WRITE_NESTED,
  WRITE_WIDE,
  WRITE_SESSIONS,
  WRITE_DISTINCT,
  WRITE_LATEST,
  EVENTS_DEDUP_USERS,
  SCAN_EVENTS,
  SCAN_NESTED,
  ICEBERG_APPEND,
  ICEBERG_COMPACT,
  ICEBERG_ZORDER,
  DELTA_ZORDER,
  CSV,
  GLOBAL_RANK,
  RECORDS,
  TERASORT,
  TERASORT_SKEWED,
  WIDE,
  ICEBERG,
  TPCH,
  SMALL;

  public static Workload named(String name) {
    return Stream.of(values())
        .filter(workload -> workload.toString().equalsIgnoreCase(name.strip().replace('_', '-')))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + name + "' is not one of " + List.of(values())));
  }

  public static List<OrderKey> lineitemKeys() {
    return List.of(OrderKey.asc("l_shipdate"), OrderKey.asc("l_partkey"));
  }

  public boolean readsLineitem() {
    return EnumSet.of(
            LINEITEM,
            LINEITEM_WITHIN,
            COMMENT,
            WINDOW,
            JOIN,
            TOPK,
            RUNNING,
            CSV,
            GLOBAL_RANK,
            ICEBERG,
            TPCH,
            WRITE_LINEITEM)
        .contains(this);
  }

  public boolean isSizedByEvents() {
    return EnumSet.range(EVENTS, DELTA_ZORDER).contains(this)
        && this != WRITE_LINEITEM
        && this != WRITE_WIDE;
  }

  public Optional<Library> tableFormat() {
    return switch (this) {
      case ICEBERG, ICEBERG_APPEND, ICEBERG_COMPACT, ICEBERG_ZORDER -> Optional.of(Library.ICEBERG);
      case DELTA_ZORDER -> Optional.of(Library.DELTA);
      default -> Optional.empty();
    };
  }

  public boolean runsOn(Side side) {
    return switch (side) {
      case FLOOR -> this != TPCH;
      case COMET -> this != TERASORT && this != TERASORT_SKEWED && tableFormat().isEmpty();
      case DUCKDB ->
          EnumSet.of(LONGS, LINEITEM, COMMENT, RECORDS, SMALL, EVENTS).contains(this) || isWrite();
      case CPU_SORT, GPU_SORT -> isWrite() || tableFormat().equals(Optional.of(Library.ICEBERG));
      case CPU_SPARK_WINDOW, GPU_SPARK_WINDOW ->
          EnumSet.of(WINDOW, RUNNING, EVENTS_SESSIONS, EVENTS_MOVING, WRITE_SESSIONS)
              .contains(this);
      default -> true;
    };
  }

  private boolean isWrite() {
    return this == WRITE || EnumSet.range(WRITE_EVENTS, WRITE_LATEST).contains(this);
  }

  /** A query of a tenth of a second needs many runs to show a difference of 5%. */
  public int runsPerRepeat() {
    return this == SMALL ? 10 : 1;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
