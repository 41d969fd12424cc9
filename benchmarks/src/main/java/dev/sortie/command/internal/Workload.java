package dev.sortie.command.internal;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The benchmark's queries, some of which are families. {@link Jobs} defines them. */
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
  RECORDS,
  TERASORT,
  TERASORT_SKEWED,
  WIDE,
  ICEBERG,
  TPCH,
  SMALL;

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
    return EnumSet.of(LINEITEM, LINEITEM_WITHIN, COMMENT, WINDOW, JOIN, TOPK, ICEBERG, TPCH)
        .contains(this);
  }

  boolean runsOn(Side side) {
    return switch (side) {
      case FLOOR -> this != TPCH;
      case COMET -> !EnumSet.of(TERASORT, TERASORT_SKEWED, ICEBERG).contains(this);
      case DUCKDB -> EnumSet.of(LONGS, LINEITEM, COMMENT, RECORDS, SMALL).contains(this);
      default -> true;
    };
  }

  /** A query of a tenth of a second needs many runs to show a difference of 5%. */
  int runsPerRepeat() {
    return this == SMALL ? 10 : 1;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
