package dev.sortie.assess.internal.cost;

/**
 * A kind of work in a stage, named by its unit. A value is one field of one row. Those past a row's
 * first few columns also count as wide: Spark's code for such a row outgrows the processor's caches
 * and the compiler's limits.
 */
public enum StageCost {
  NANOS_SCANNING(Activity.READING),
  /** By a columnar source that does not time itself. */
  BYTES_SCANNED(Activity.READING),
  BYTES_PARSED(Activity.READING),
  /** From columns into rows. */
  VALUES_READ(Activity.READING),
  WIDE_VALUES_READ(Activity.READING),
  NESTED_VALUES_READ(Activity.READING),
  /** What a range exchange's sample job does besides reading the keys. */
  NANOS_SAMPLING(Activity.READING),
  /** Sortie's sample skips rows, but not those that a filter or a join must see. */
  ROWS_TESTED_TO_SAMPLE(Activity.READING),

  ROWS_SHUFFLED(Activity.SHUFFLING),
  BYTES_SHUFFLED(Activity.SHUFFLING),
  SHUFFLE_BLOCKS(Activity.SHUFFLING),
  /** Sortie encodes each column of each block on its own. */
  BLOCK_COLUMNS(Activity.SHUFFLING),
  /** Looked up among a range exchange's bounds. */
  ROWS_RANGED(Activity.SHUFFLING),
  NANOS_WRITING_SHUFFLE(Activity.SHUFFLING),
  ROWS_FETCHED(Activity.SHUFFLING),
  BYTES_FETCHED(Activity.SHUFFLING),
  NANOS_FETCHING(Activity.SHUFFLING),
  /** Of a costly input, which Sortie stores where Spark computes it twice. */
  BYTES_KEPT(Activity.SHUFFLING),

  ROWS_SORTED(Activity.SORTING),
  BYTES_SORTED(Activity.SORTING),
  NANOS_SORTING(Activity.SORTING),
  BYTES_SPILLED(Activity.SORTING),
  ROWS_INTO_TOP_K(Activity.SORTING),

  /** Into a group limit, or an aggregate that picks one row. */
  ROWS_LIMITED(Activity.WINDOWS),
  /** One for each row and function of such an aggregate. */
  VALUES_PICKED(Activity.WINDOWS),
  BYTES_PICKED(Activity.WINDOWS),
  ROWS_WINDOWED(Activity.WINDOWS),
  VALUES_WINDOWED(Activity.WINDOWS),
  WIDE_VALUES_WINDOWED(Activity.WINDOWS),
  /** Spark adds up a sliding frame anew for each row and function. */
  FRAME_ROWS(Activity.WINDOWS),

  ROWS_WRITTEN(Activity.WRITING),
  VALUES_WRITTEN(Activity.WRITING),
  WIDE_VALUES_WRITTEN(Activity.WRITING),
  NESTED_VALUES_WRITTEN(Activity.WRITING),
  BYTES_WRITTEN(Activity.WRITING),
  /** Of columnar files, after compression; so too the next. */
  FILE_BYTES(Activity.WRITING),
  ZSTD_BYTES(Activity.WRITING),
  TEXT_BYTES(Activity.WRITING),
  ROWS_INTO_FOLDERS(Activity.WRITING),
  FILES_WRITTEN(Activity.WRITING),

  ROWS_JOINED(Activity.OTHER_OPERATORS),
  ROWS_OF_OTHER_OPERATORS(Activity.OTHER_OPERATORS),
  TASKS(Activity.STARTING_TASKS),
  /** Those that would set up one of Sortie's operators. */
  TASKS_TAKEN(Activity.STARTING_TASKS);

  final Activity activity;

  /** Spark logs its time, so it needs no model. */
  public final boolean isTimed;

  StageCost(Activity activity) {
    this.activity = activity;
    isTimed = name().startsWith("NANOS_");
  }

  /** A row that a threshold drops never becomes a row, and is not sorted. */
  boolean isOnlyForAdmittedRows() {
    return switch (this) {
      case WIDE_VALUES_READ,
          NESTED_VALUES_READ,
          ROWS_SORTED,
          BYTES_SORTED,
          NANOS_SORTING,
          BYTES_PICKED ->
          true;
      default -> false;
    };
  }

  /** Stock Spark has no such work. */
  boolean isOnlySorties() {
    return this == ROWS_TESTED_TO_SAMPLE
        || this == BLOCK_COLUMNS
        || this == BYTES_KEPT
        || this == TASKS_TAKEN;
  }
}
