package dev.sortie.internal.iceberg;

import dev.sortie.internal.parquet.RowFileWriter;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PathStep;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;
import org.jspecify.annotations.Nullable;

/**
 * Counts what a manifest holds of floats and a footer does not: the NaNs, and the bounds without
 * them. Iceberg keeps no such figures for the values of a list or a map.
 */
final class FloatCounts implements RowFileWriter.CopiedRows {
  private final Counter[] counters;
  private long rows;

  /** The bounds are null if every value is null or NaN. */
  record FloatTally(
      int fieldId,
      long entries,
      long nulls,
      long nans,
      @Nullable Object least,
      @Nullable Object greatest) {}

  private static final class Counter {
    final int fieldId;
    final boolean isDouble;

    /** For each struct on the way, the field to take, and where its slot is. */
    final int[] ordinals;

    final int[] slots;
    long nulls;
    long nans;
    double least = Double.POSITIVE_INFINITY;
    double greatest = Double.NEGATIVE_INFINITY;

    Counter(int fieldId, LeafColumn column) {
      this.fieldId = fieldId;
      isDouble = column.conversion() == Conversion.DOUBLE;
      ordinals = column.path().stream().mapToInt(PathStep::ordinal).toArray();
      slots =
          column.path().stream()
              .mapToInt(
                  step ->
                      UnsafeRow.calculateBitSetWidthInBytes(step.fields())
                          + Long.BYTES * step.ordinal())
              .toArray();
    }

    void add(long struct) {
      int last = ordinals.length - 1;
      for (int depth = 0; depth <= last; depth++) {
        if (BitSetMethods.isSet(null, struct, ordinals[depth])) {
          nulls++;
          return;
        }
        if (depth < last) {
          struct += Platform.getLong(null, struct + slots[depth]) >>> Integer.SIZE;
        }
      }
      long slot = struct + slots[last];
      double value = isDouble ? Platform.getDouble(null, slot) : Platform.getFloat(null, slot);
      if (Double.isNaN(value)) {
        nans++;
      } else {
        // These put -0.0 below 0.0, as Iceberg does.
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
      }
    }

    @Nullable Object boxed(double bound, long rows) {
      if (nulls + nans == rows) {
        return null;
      }
      return isDouble ? (Object) bound : (Object) (float) bound;
    }
  }

  /** Takes the columns that have metrics, by their fields' ids. */
  FloatCounts(Map<Integer, LeafColumn> columns) {
    counters =
        columns.entrySet().stream()
            .filter(column -> isCounted(column.getValue()))
            .map(column -> new Counter(column.getKey(), column.getValue()))
            .toArray(Counter[]::new);
  }

  private static boolean isCounted(LeafColumn column) {
    return column.maxRepetition() == 0
        && (column.conversion() == Conversion.FLOAT || column.conversion() == Conversion.DOUBLE);
  }

  @Override
  public void accept(long address, int bytes) {
    rows++;
    for (Counter counter : counters) {
      counter.add(address);
    }
  }

  Stream<FloatTally> tallies() {
    return Stream.of(counters)
        .map(
            column ->
                new FloatTally(
                    column.fieldId,
                    rows,
                    column.nulls,
                    column.nans,
                    column.boxed(column.least, rows),
                    column.boxed(column.greatest, rows)));
  }
}
