package dev.sortie.command.internal.cases;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.cases.DrawnKey.KeyKind;
import dev.sortie.command.internal.cases.DrawnKey.Spread;
import dev.sortie.command.internal.cases.DrawnSort.StageSizes;
import dev.sortie.command.internal.cases.DrawnWindow.CostlyFilter;
import dev.sortie.command.internal.cases.InputTable.Form;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Shapes that are hard for Sortie. Those that a sweep found grow as its draws do, and the others
 * have a fixed size. Neighbours with one executor share a JVM.
 */
public enum KnownCase {
  MANY_SLOTS_WIDE_ROWS,
  MANY_SLOTS_LONG_STRINGS,
  LARGE_LIMIT,
  COSTLY_LATER_KEY,
  COLLATED_LATER_KEY,
  THROWING_LATER_KEY,
  COMPRESSIBLE_PAYLOAD,
  DICTIONARY_PAYLOAD,
  TINY_BLOCKS,
  MANY_KEYS_IN_ORDER,
  MANY_KEYS_IN_PAIRS,
  COLLATED_STRUCT_FIELD,
  RANKING_AFTER_RLIKE,
  RANKING_AFTER_FROM_JSON,
  SMALL_RANKING,
  BACK_FILL,
  WRITE_FEW_ROWS,
  WRITE_MANY_COLUMNS,
  WRITE_MANY_FOLDERS,
  WRITE_LONG_VALUES,
  OFF_HEAP,
  LONG_KEY,
  COLLATED_RANGES,
  COLLATED_IN_ORDER,
  CACHED_LONG_STRINGS,
  TIED_LONG_KEY_SPILL,
  WIDE_JOIN_SPILL,
  MIXED_COLUMN_RANGES,
  NESTED_IN_ORDER_SPILL;

  private static final ExecutorSize TWO_SLOTS = new ExecutorSize(2, 1024, 0);
  private static final ExecutorSize MANY_SLOTS = new ExecutorSize(32, 3072, 0);
  private static final String ROW_NUMBER = "row_number";
  private static final List<String> K = List.of("k");
  private static final List<String> K_AND_S = List.of("k", "s");
  private static final List<String> S =
      List.of("substr(repeat(hex(xxhash64(id, 1)), 9), 1, 115) s");

  public static KnownCase named(String name) {
    return Stream.of(values())
        .filter(each -> each.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new Failure(
                    "no known case is called '" + name + "'; there are " + List.of(values())));
  }

  public SweepCase toCase() {
    return switch (this) {
      case MANY_SLOTS_WIDE_ROWS ->
          of(MANY_SLOTS, 150_000, table(Form.ROWS, 2, longs(199)), SortQuery.sortBy("k", K));
      case MANY_SLOTS_LONG_STRINGS ->
          of(
              MANY_SLOTS,
              300_000,
              table(Form.ROWS, 2, List.of("repeat(hex(xxhash64(id, 1)), 64) s")),
              SortQuery.sortBy("k", K));
      case LARGE_LIMIT ->
          of(
              TWO_SLOTS,
              12_000_000,
              table(Form.ROWS, 2, longs(24)),
              SortQuery.topK("k", K, 200_000, false));
      case COSTLY_LATER_KEY ->
          of(
              TWO_SLOTS,
              1_000_000,
              table(Form.ROWS, 2, S),
              SortQuery.sortBy("k, regexp_replace(sha2(s, 512), '[a-f]+', '')", K_AND_S));
      case COLLATED_LATER_KEY ->
          of(
              TWO_SLOTS,
              1_000_000,
              table(Form.ROWS, 2, S),
              SortQuery.sortBy("k, s COLLATE UNICODE_CI", K_AND_S));
      case THROWING_LATER_KEY ->
          of(
              TWO_SLOTS,
              200_000,
              new InputTable(Form.ROWS, List.of("id"), 2),
              SortQuery.sortBy("-id, 1 / (id % 2)", List.of("id")));
      case COMPRESSIBLE_PAYLOAD ->
          of(
              TWO_SLOTS,
              300_000,
              table(Form.ROWS, 2, Payload.COMPRESSIBLE.columns(2048)),
              SortQuery.orderBy("k", K));
      case DICTIONARY_PAYLOAD ->
          of(
              TWO_SLOTS,
              600_000,
              table(Form.PARQUET, 2, Payload.DICTIONARY.columns(1024)),
              SortQuery.orderBy("k", K));
      case TINY_BLOCKS ->
          of(
              TWO_SLOTS,
              2_000_000,
              table(Form.ROWS, 100, List.of("id")),
              SortQuery.clusterBy("k", K),
              SweepCase.partitioning(20_000, false));
      case OFF_HEAP ->
          of(
              new ExecutorSize(4, 512, 2048),
              8_000_000,
              table(Form.ROWS, 4, longs(12)),
              SortQuery.clusterBy("k", K),
              SweepCase.partitioning(4, false));
      case MANY_KEYS_IN_ORDER -> localSort(20_000, manyKeys(Spread.PRESORTED));
      case MANY_KEYS_IN_PAIRS -> localSort(4_000, manyKeys(Spread.PAIRS));
      case COLLATED_STRUCT_FIELD ->
          localSort(
              20_000, List.of(new DrawnKey(1, KeyKind.COLLATED_FIELD, Spread.UNIQUE, false, 2400)));
      case RANKING_AFTER_RLIKE -> filteredRanking(CostlyFilter.RLIKE);
      case RANKING_AFTER_FROM_JSON -> filteredRanking(CostlyFilter.FROM_JSON);
      case SMALL_RANKING -> ranking(200_000, DrawnWindow.ofAllRows(ROW_NUMBER), Form.ROWS, 100);
      case BACK_FILL ->
          of(
              TWO_SLOTS,
              10_000,
              table(Form.ROWS, 2, List.of("least(id, 0) g", "IF(id % 100 = 0, id, NULL) x")),
              SortQuery.window(
                  List.of(
                      "first(x) IGNORE NULLS OVER (# ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"),
                  "k",
                  K));
      case WRITE_FEW_ROWS -> write(100, Payload.MIXED.columns(100), 0);
      case WRITE_MANY_COLUMNS -> write(10_000, Payload.MIXED.columns(12 * 998), 0);
      case WRITE_MANY_FOLDERS -> write(200_000, Payload.MIXED.columns(100), 10_000);
      case WRITE_LONG_VALUES -> write(100, List.of("repeat(randstr(131072, 1), 8) p1"), 0);
      case LONG_KEY -> found(new ExecutorSize(1, 1024, 2048), FoundSorts.LONG_KEY, false);
      case COLLATED_RANGES ->
          found(new ExecutorSize(16, 4096, 0), FoundSorts.COLLATED_RANGES, false);
      case COLLATED_IN_ORDER ->
          found(new ExecutorSize(8, 1024, 2048), FoundSorts.COLLATED_IN_ORDER, false);
      case CACHED_LONG_STRINGS ->
          found(new ExecutorSize(8, 1024, 2048), FoundSorts.CACHED_LONG_STRINGS, false);
      case TIED_LONG_KEY_SPILL ->
          found(new ExecutorSize(4, 512, 0), FoundSorts.TIED_LONG_KEY, true);
      case WIDE_JOIN_SPILL -> found(new ExecutorSize(8, 512, 0), FoundSorts.WIDE_JOIN, true);
      case MIXED_COLUMN_RANGES ->
          found(new ExecutorSize(16, 1024, 128), FoundSorts.MIXED_COLUMN_RANGES, false);
      case NESTED_IN_ORDER_SPILL ->
          found(new ExecutorSize(1, 512, 0), FoundSorts.NESTED_IN_ORDER, true);
    };
  }

  @Override
  public String toString() {
    return DrawnSort.label(this);
  }

  private SweepCase found(ExecutorSize executor, DrawnSort sort, boolean spills) {
    return sort.toCase(toString(), "--known " + this, executor, spills);
  }

  private SweepCase write(long rows, List<String> payload, int folders) {
    InputTable input =
        table(Form.PARQUET, 1, Stream.concat(Stream.of("id"), payload.stream()).toList());
    return of(new ExecutorSize(2, 2048, 0), rows, input, SortQuery.sortBy("k", K))
        .writtenTo(new ResultFiles("snappy", folders, 0));
  }

  private static List<DrawnKey> manyKeys(Spread last) {
    return DrawnKey.decidedByLast(120, KeyKind.FOLDED, Spread.ALL_NULL, last);
  }

  private SweepCase localSort(long rows, List<DrawnKey> keys) {
    return narrow(rows, Operation.SORT_BY, DrawnWindow.NONE, keys, Form.ROWS, 2);
  }

  private SweepCase filteredRanking(CostlyFilter filter) {
    return ranking(100_000, DrawnWindow.ofFilteredRows(ROW_NUMBER, filter), Form.PARQUET, 2);
  }

  private SweepCase ranking(long rows, DrawnWindow window, Form form, int maps) {
    List<DrawnKey> key = List.of(new DrawnKey(1, KeyKind.LONG, Spread.UNIQUE, false));
    return narrow(rows, Operation.RANKING, window, key, form, maps);
  }

  private SweepCase narrow(
      long rows,
      Operation operation,
      DrawnWindow window,
      List<DrawnKey> keys,
      Form form,
      int maps) {
    StageSizes partitions = new StageSizes(form, maps, 200, true);
    DrawnSort sort = new DrawnSort(operation, 0, window, keys, Payload.LONGS, 8, partitions);
    return found(TWO_SLOTS, sort, false).withRows(rows, SweepCase.Sizing.FIXED);
  }

  /** With Spark's default partitions. */
  private SweepCase of(ExecutorSize executor, long rows, InputTable input, SortQuery query) {
    return of(executor, rows, input, query, SweepCase.partitioning(200, true));
  }

  private SweepCase of(
      ExecutorSize executor,
      long rows,
      InputTable input,
      SortQuery query,
      Map<String, String> settings) {
    return new SweepCase(
        toString(),
        "--known " + this,
        query.sql(),
        executor,
        settings,
        input,
        query,
        rows,
        SweepCase.Sizing.FIXED,
        null);
  }

  /** A key {@code k} that never ties, and the payload. */
  private static InputTable table(Form form, int partitions, List<String> payload) {
    return new InputTable(
        form, Stream.concat(Stream.of("xxhash64(id) k"), payload.stream()).toList(), partitions);
  }

  private static List<String> longs(int count) {
    return Payload.LONGS.columns(count * Long.BYTES);
  }
}
