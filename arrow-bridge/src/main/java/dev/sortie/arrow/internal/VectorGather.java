package dev.sortie.arrow.internal;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/**
 * Copies rows from a user's batches by their numbers. It descends into lists and structs itself,
 * since Arrow's copy of a list does not take every type of element.
 */
public final class VectorGather {
  private VectorGather() {}

  private interface Copier {
    void copy(int from, int to);
  }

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
      result.allocateNew();
      for (int column = 0; column < result.getFieldVectors().size(); column++) {
        Copier[] copiers = new Copier[batches.size()];
        for (int i = 0; i < copiers.length; i++) {
          copiers[i] = copier(batches.get(i).getVector(column), result.getVector(column));
        }
        for (int row = 0; row < rows; row++) {
          int number = order.get(row);
          copiers[batchOfNumber[number]].copy(number - starts[batchOfNumber[number]], row);
        }
      }
      result.setRowCount(rows);
      return result;
    } catch (RuntimeException | Error e) {
      result.close();
      throw e;
    }
  }

  private static Copier copier(FieldVector source, FieldVector target) {
    if (source instanceof NullVector) {
      return (from, to) -> {};
    }
    if (source instanceof StructVector) {
      return skippingNulls(source, structCopier(source, (StructVector) target));
    }
    if (source instanceof ListVector
        || source instanceof FixedSizeListVector
        || source instanceof LargeListVector) {
      return skippingNulls(source, listCopier(source, target));
    }
    return (from, to) -> target.copyFromSafe(from, to, source);
  }

  /** A row that is never written is null. */
  private static Copier skippingNulls(FieldVector source, Copier value) {
    return (from, to) -> {
      if (!source.isNull(from)) {
        value.copy(from, to);
      }
    };
  }

  private static Copier structCopier(FieldVector source, StructVector target) {
    Copier[] fields = new Copier[target.getChildrenFromFields().size()];
    Arrays.setAll(fields, i -> childCopier(source, target, i));
    return (from, to) -> {
      target.setIndexDefined(to);
      for (Copier field : fields) {
        field.copy(from, to);
      }
    };
  }

  private static Copier listCopier(FieldVector source, FieldVector target) {
    Copier element = childCopier(source, target, 0);
    return (from, to) -> {
      int first = VectorKey.elementsFrom(source, from);
      int size = VectorKey.elementsTo(source, from) - first;
      int at = addList(target, to, size);
      for (int i = 0; i < size; i++) {
        element.copy(first + i, at + i);
      }
    };
  }

  /** Returns where the list's elements go. */
  private static int addList(FieldVector lists, int row, int size) {
    if (lists instanceof ListVector list) {
      list.startNewValue(row);
      list.endValue(row, size);
    } else if (lists instanceof LargeListVector list) {
      list.startNewValue(row);
      list.endValue(row, size);
    } else {
      ((FixedSizeListVector) lists).startNewValue(row);
    }
    return VectorKey.elementsFrom(lists, row);
  }

  private static Copier childCopier(FieldVector source, FieldVector target, int child) {
    return copier(
        source.getChildrenFromFields().get(child), target.getChildrenFromFields().get(child));
  }
}
