package dev.sortie.command.internal.cases;

import java.util.List;

/**
 * What a query of groups has besides its keys.
 *
 * @param calls of functions, with {@code #} for a window's partition and order; or an aggregate's
 *     name
 * @param label that in a few words, each with a space before it
 * @param columns that it adds to the input; a group's is {@code g}
 * @param bytes about what those add to a row
 * @param source what follows {@code FROM}
 * @param needsTiesBroken whether a call's value depends on how ties fall
 * @param frameRows about how many rows stock Spark goes through for each of the result's, if many
 */
record DrawnWindow(
    List<String> calls,
    String label,
    List<String> columns,
    int bytes,
    String source,
    boolean needsTiesBroken,
    int frameRows) {
  /** For a query that does not rank. */
  static final DrawnWindow NONE = new DrawnWindow("", "", List.of(), 0, "t");

  private static final String JSON =
      "to_json(named_struct('n', id % 97, 'trace', sha2(hex(id), 256), 'step', 'checkout')) f";

  /** How rows fall into groups. */
  enum Groups {
    OF_100("pmod(xxhash64(id), 100)"),
    OF_20000("pmod(xxhash64(id), 20000)"),
    OF_200000("pmod(xxhash64(id), 200000)"),
    SKEWED("bigint(pow(pmod(xxhash64(id), 1000000) / 1e6, 4) * 1000000)"),
    /** No group has a second row until all have a first. */
    IN_TURN("id % 30000"),
    CLUSTERED("id DIV 5"),
    NEARLY_UNIQUE("IF(id % 10 = 9, id - 7, id)");

    private final String number;

    Groups(String number) {
      this.number = number;
    }
  }

  /** How a group's number becomes its key. */
  enum GroupKey {
    NUMBER(0, "#"),
    STRING(32, "md5(hex(#))"),
    ONE_LONG_STRING(8, "IF(# = 7, repeat('long', 1024), hex(#))"),
    LONG_STRINGS(512, "repeat(md5(hex(#)), 16)");

    private final int bytes;
    private final String key;

    GroupKey(int bytes, String key) {
      this.bytes = bytes;
      this.key = key;
    }
  }

  /** Conditions that cost more than ranking the rows that pass. */
  enum CostlyFilter {
    RLIKE("f RLIKE '([a-f]+[0-9]+){4,}[a-f]*\",'"),
    FROM_JSON("from_json(f, 'n INT, trace STRING, step STRING').n % 10 > 0");

    private final String condition;

    CostlyFilter(String condition) {
      this.condition = condition;
    }
  }

  /** With one ranking function. Unlike its rank, a row's number depends on how ties fall. */
  private DrawnWindow(
      String function, String label, List<String> columns, int bytes, String source) {
    this(
        List.of(function + "() OVER (#)"),
        label,
        columns,
        bytes,
        source,
        function.equals("row_number"),
        0);
  }

  /**
   * For an aggregate of this name. A string makes Spark sort for it, where it would hash numbers.
   */
  static DrawnWindow ofOneRow(String function, Groups groups, GroupKey key) {
    DrawnWindow ranked = ofGroups(function, groups, key);
    return new DrawnWindow(
        List.of(function),
        ranked.label,
        List.of(ranked.columns.get(0), "hex(id) s"),
        key.bytes + 16,
        "t",
        true,
        0);
  }

  static DrawnWindow ofEvenGroups(int groups) {
    return new DrawnWindow("rank", "", List.of("pmod(xxhash64(id), " + groups + ") g"), 0, "t");
  }

  static DrawnWindow ofGroups(String function, Groups groups, GroupKey key) {
    return new DrawnWindow(
        function,
        " " + function + " by " + DrawnSort.label(key) + " " + DrawnSort.label(groups),
        List.of(key.key.replace("#", groups.number) + " g"),
        key.bytes,
        "t");
  }

  static DrawnWindow ofAllRows(String function) {
    return new DrawnWindow(function, " " + function, List.of(), 0, "t");
  }

  static DrawnWindow ofFilteredRows(String function, CostlyFilter filter) {
    return new DrawnWindow(
        function,
        " " + function + " after " + DrawnSort.label(filter),
        List.of(JSON),
        112,
        "t WHERE " + filter.condition);
  }
}
