package dev.sortie.command.internal.cases;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A query on the view {@code t}, and what must hold of its result.
 *
 * @param order the result's order within a partition, as the text of a {@code SORT BY}
 * @param keyColumns the columns that the order reads
 * @param global whether the partitions are in that order too
 * @param onlyKeysFixed whether a limit or an aggregate may keep any of the rows that tie
 */
public record SortQuery(
    String sql, String order, List<String> keyColumns, boolean global, boolean onlyKeysFixed) {
  static SortQuery orderBy(String order, List<String> keyColumns) {
    return new SortQuery("SELECT * FROM t ORDER BY " + order, order, keyColumns, true, false);
  }

  static SortQuery sortBy(String order, List<String> keyColumns) {
    return new SortQuery("SELECT * FROM t SORT BY " + order, order, keyColumns, false, false);
  }

  static SortQuery clusterBy(String keys, List<String> keyColumns) {
    return new SortQuery("SELECT * FROM t CLUSTER BY " + keys, keys, keyColumns, false, false);
  }

  static SortQuery topK(String order, List<String> keyColumns, long k, boolean mayTie) {
    return new SortQuery(
        orderBy(order, keyColumns).sql + " LIMIT " + k, order, keyColumns, true, mayTie);
  }

  /** Ranks all the rows of what follows a {@code FROM}. */
  static SortQuery ranking(
      List<String> calls, String order, List<String> keyColumns, String source) {
    String sql = "SELECT *, " + over(calls, "ORDER BY " + order) + " FROM " + source;
    return new SortQuery(sql, order, keyColumns, true, false);
  }

  /** The first is named {@code r}. */
  private static String over(List<String> calls, String window) {
    return IntStream.range(0, calls.size())
        .mapToObj(i -> calls.get(i).replace("#", window) + " r" + (i == 0 ? "" : i + 1))
        .collect(joining(", "));
  }

  /** Calls window functions over each group {@code g}. */
  static SortQuery window(List<String> calls, String order, List<String> keyColumns) {
    return new SortQuery(
        "SELECT *, " + over(calls, "PARTITION BY g ORDER BY " + order) + " FROM t",
        "g, " + order,
        Stream.concat(Stream.of("g"), keyColumns.stream()).toList(),
        false,
        false);
  }

  /** Keeps the first k ranks of each group. */
  static SortQuery windowLimit(List<String> calls, String order, List<String> keyColumns, long k) {
    SortQuery window = window(calls, order, keyColumns);
    return new SortQuery(
        "SELECT * FROM (" + window.sql + ") WHERE r <= " + k,
        window.order,
        window.keyColumns,
        false,
        false);
  }

  /**
   * Keeps one row of each group {@code g}, by {@code first}, {@code last}, {@code min}, {@code
   * max}, {@code min_by} or {@code max_by}.
   */
  static SortQuery oneRow(String function, List<String> keyColumns, List<String> columns) {
    boolean isAnyRow = function.equals("first") || function.equals("last");
    String sql;
    if (isAnyRow) {
      sql =
          columns.stream()
              .map(name -> name.equals("g") ? name : function + "(" + name + ") " + name)
              .collect(joining(", ", "SELECT ", " FROM t GROUP BY g"));
    } else {
      String arguments =
          function.endsWith("_by")
              ? "struct(*), " + struct(keyColumns.stream())
              : struct(Stream.concat(keyColumns.stream(), columns.stream()));
      sql = "SELECT r.* FROM (SELECT " + function + "(" + arguments + ") r FROM t GROUP BY g)";
    }
    return new SortQuery(sql, "g", List.of("g"), false, isAnyRow);
  }

  private static String struct(Stream<String> fields) {
    return fields.distinct().collect(joining(", ", "struct(", ")"));
  }

  /** Joins the view to its own keys. The last key is {@code id}, so that ties multiply no rows. */
  static SortQuery mergeJoin(List<DrawnKey> keys) {
    String equal =
        keys.stream()
            .map(key -> key.expression("t.") + " = " + key.expression("u.") + " AND ")
            .collect(joining());
    return new SortQuery(
        "SELECT /*+ MERGE(u) */ t.*, u.id other FROM t JOIN t u ON " + equal + "t.id = u.id",
        keys.stream().map(key -> key.expression("") + ", ").collect(joining()) + "id",
        Stream.concat(keys.stream().map(DrawnKey::name), Stream.of("id")).toList(),
        false,
        false);
  }
}
