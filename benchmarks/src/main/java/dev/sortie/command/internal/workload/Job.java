package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.verify.Side;
import java.util.Map;
import java.util.Optional;

/** A query to time, the same job with no sort in it, and a check of the query's result. */
public interface Job {
  /** Session settings that hold while this job runs, on every side. */
  default Map<String, String> settings() {
    return Map.of();
  }

  /** Where a run leaves Parquet files, if it does. */
  default Optional<Folder> parquetOutput() {
    return Optional.empty();
  }

  /** Undoes the last run, untimed. */
  default void reset() {}

  /** Makes what only this side's next run needs, untimed. */
  default void prepare(Side side) {}

  default boolean alwaysSorts() {
    return true;
  }

  void runFloor();

  void run();

  /** Runs the query on the side that is selected, and fails unless its result is right. */
  void verify(Side side);
}
