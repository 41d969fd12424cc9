package dev.sortie.internal.loading;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.internal.vectors.ColumnForm;
import dev.sortie.internal.vectors.VectorCopier;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Copies Spark's columnar batches into a batch. Only hidden columns go through a row. */
final class VectorLoader {
  private final Batch batch;
  private final @Nullable HiddenColumnLoader keys;
  private final VectorCopier[] copiers;

  /** Those of variable width come first, since they can cut a batch short. */
  private final int[] columns;

  private final int maxColumnBytes;
  private int likelyRows;

  VectorLoader(Batch batch, List<DataType> types, @Nullable HiddenColumnLoader keys) {
    this.batch = batch;
    this.keys = keys;
    copiers = new VectorCopier[types.size()];
    Arrays.setAll(copiers, column -> new VectorCopier(batch, column, types.get(column)));
    IntPredicate isVariable =
        column -> ColumnForm.of(types.get(column)).columnType == ColumnType.BYTES;
    int[] variable = IntStream.range(0, copiers.length).filter(isVariable).toArray();
    IntStream fixed = IntStream.range(0, copiers.length).filter(isVariable.negate());
    columns = IntStream.concat(IntStream.of(variable), fixed).toArray();
    maxColumnBytes = (int) Math.max(1 << 10, 2L * Batch.TARGET_BYTES / (variable.length + 1));
    likelyRows = batch.capacity();
  }

  /** Fills the batch as often as it takes, and tells of its rows each time. */
  void add(ColumnarBatch input, IntConsumer onFilled) {
    for (int from = 0; from < input.numRows(); ) {
      int rows = Math.min(likelyRows, input.numRows() - from);
      int asked = rows;
      for (int column : columns) {
        rows = copiers[column].copy(input.column(column), from, rows, maxColumnBytes);
      }
      rows = addKeys(input, from, rows);
      // It grows slowly, since a cut wastes what the earlier columns copied past it.
      likelyRows =
          Math.min(batch.capacity(), rows < asked ? rows : likelyRows + likelyRows / 8 + 1);
      from += rows;
      onFilled.accept(rows);
    }
  }

  private int addKeys(ColumnarBatch input, int from, int count) {
    for (int row = 0; keys != null && row < count; row++) {
      if (keys.add(input.getRow(from + row))) {
        return row + 1;
      }
    }
    return count;
  }
}
