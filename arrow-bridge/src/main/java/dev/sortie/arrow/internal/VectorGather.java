package dev.sortie.arrow.internal;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Copies rows from a user's batches, by their numbers, through Arrow's copy for each type. */
public final class VectorGather {
  private VectorGather() {}

  public static VectorSchemaRoot rows(
      List<VectorSchemaRoot> batches, IntVector order, BufferAllocator allocator) {
    int rows = order.getValueCount();
    int[] starts = new int[batches.size() + 1];
    int[] batchOfNumber = new int[rows];
    for (int i = 0; i < batches.size(); i++) {
      starts[i + 1] = starts[i] + batches.get(i).getRowCount();
      Arrays.fill(batchOfNumber, starts[i], starts[i + 1], i);
    }
    VectorSchemaRoot result = VectorSchemaRoot.create(batches.get(0).getSchema(), allocator);
    try {
      for (int column = 0; column < result.getFieldVectors().size(); column++) {
        int index = column;
        FieldVector[] sources =
            batches.stream().map(batch -> batch.getVector(index)).toArray(FieldVector[]::new);
        FieldVector target = result.getVector(column);
        target.setInitialCapacity(rows);
        target.allocateNew();
        for (int row = 0; row < rows && !(target instanceof NullVector); row++) {
          int number = order.get(row);
          int batch = batchOfNumber[number];
          target.copyFromSafe(number - starts[batch], row, sources[batch]);
        }
      }
      result.setRowCount(rows);
      return result;
    } catch (RuntimeException | Error e) {
      result.close();
      throw e;
    }
  }
}
