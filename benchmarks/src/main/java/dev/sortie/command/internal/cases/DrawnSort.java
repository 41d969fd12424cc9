package dev.sortie.command.internal.cases;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.cases.SweepCase.Sizing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Every choice of a draw but its executor and its size.
 *
 * @param limit read only by an operation that has one
 */
record DrawnSort(
    Operation operation,
    long limit,
    DrawnWindow window,
    List<DrawnKey> keys,
    Payload payload,
    int payloadBytes,
    StageSizes partitions) {
  /** A row's header and {@code id}, and its entry in Spark's array of pointers. */
  private static final int ROW_OVERHEAD_BYTES = 40;

  private static final int MOST_LISTED_KEYS = 3;

  /** Where the rows come from, and the shuffle that they go to, if there is one. */
  record StageSizes(InputTable.Form form, int maps, int reducers, boolean coalesced) {}

  static int rowBytes(List<DrawnKey> keys, int otherBytes) {
    return ROW_OVERHEAD_BYTES + otherBytes + keys.stream().mapToInt(DrawnKey::bytes).sum();
  }

  /** With a first guess at its rows. */
  SweepCase toCase(String name, String selector, ExecutorSize executor, boolean spills) {
    List<String> columns = new ArrayList<>(List.of("id"));
    columns.addAll(window.columns());
    keys.forEach(key -> columns.add(key.column()));
    columns.addAll(payload.columns(payloadBytes));
    int rowBytes = rowBytes(keys, payloadBytes + window.bytes());
    return new SweepCase(
        name,
        selector,
        shape(),
        executor,
        SweepCase.partitioning(partitions.reducers, partitions.coalesced),
        new InputTable(partitions.form, columns, partitions.maps),
        query(columns),
        spills ? executor.sortBytes() * 11 / 10 / rowBytes : firstRows(rowBytes, columns.size()),
        spills ? Sizing.UNTIL_A_CPU_SECOND_AND_A_SPILL : Sizing.UNTIL_A_CPU_SECOND,
        null);
  }

  private String shape() {
    int last = keys.size() - 1;
    return String.format(
        Locale.ROOT,
        "%s%s%s %s, %d B %s, %s, %s partitions",
        label(operation),
        operation.hasLimit() ? " " + limit : "",
        window.label(),
        keys.size() <= MOST_LISTED_KEYS
            ? keys
            : List.of(keys.get(0), (last - 1) + " x " + keys.get(1), keys.get(last)),
        payloadBytes,
        label(payload),
        label(partitions.form),
        operation.shuffles()
            ? partitions.maps
                + " to "
                + (partitions.coalesced ? "at most " : "")
                + partitions.reducers
            : partitions.maps);
  }

  private SortQuery query(List<String> columns) {
    boolean mayTie = keys.stream().noneMatch(DrawnKey::neverTies);
    String order = keys.stream().map(DrawnKey::order).collect(joining(", "));
    List<String> names = new ArrayList<>(keys.stream().map(DrawnKey::name).toList());
    if (mayTie && window.needsTiesBroken()) {
      order += ", id";
      names.add("id");
    }
    return switch (operation) {
      case ORDER_BY -> SortQuery.orderBy(order, names);
      case SORT_BY -> SortQuery.sortBy(order, names);
      case CLUSTER_BY ->
          SortQuery.clusterBy(
              keys.stream().map(key -> key.expression("")).collect(joining(", ")), names);
      case LIMIT -> SortQuery.topK(order, names, limit, mayTie);
      case WINDOW -> SortQuery.window(window.calls(), order, names);
      case WINDOW_LIMIT -> SortQuery.windowLimit(window.calls(), order, names, limit);
      case JOIN -> SortQuery.mergeJoin(keys);
      case RANKING -> SortQuery.ranking(window.calls(), order, names, window.source());
      case ONE_ROW ->
          SortQuery.oneRow(
              window.calls().get(0),
              names,
              columns.stream()
                  .map(column -> column.substring(column.lastIndexOf(' ') + 1))
                  .toList());
    };
  }

  /** A guess at a CPU second's rows that errs low, since the input only ever grows. */
  private long firstRows(int rowBytes, int columns) {
    long rows = (100L << 20) / (rowBytes + 200 + 25L * columns + 5L * window.frameRows());
    long slowKeys = keys.stream().filter(key -> key.kind().comparesSlowly()).count();
    return slowKeys == 0 ? rows : Math.min(rows, 15_000 / Math.max(1, slowKeys / 10));
  }

  static String label(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
