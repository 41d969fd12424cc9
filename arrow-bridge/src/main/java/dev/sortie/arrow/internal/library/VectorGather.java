package dev.sortie.arrow.internal.library;

import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.types.Types.MinorType;

/**
 * Copies rows from a user's batches by their numbers. It descends into nested vectors itself, since
 * Arrow's copies of them do not take every type of child.
 */
public final class VectorGather {
  /** How many rows each child of a list view or a dense union has been given. */
  private final IdentityHashMap<FieldVector, Integer> filled = new IdentityHashMap<>();

  private VectorGather() {}

  private interface Copier {
    void copy(int from, int to);
  }

  /** Refuses a column whose rows cannot be moved one by one. */
  public static void requireMovable(VectorSchemaRoot batch) {
    for (FieldVector column : batch.getFieldVectors()) {
      if (hasRuns(column)) {
        throw new IllegalArgumentException(
            "batches: the column '"
                + column.getName()
                + "' has run-end encoding, so decode it first");
      }
    }
  }

  private static boolean hasRuns(FieldVector vector) {
    FieldVector stored = VectorKey.storage(vector);
    return stored instanceof RunEndEncodedVector
        || stored.getChildrenFromFields().stream().anyMatch(VectorGather::hasRuns);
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
        VectorGather gather = new VectorGather();
        Copier[] copiers = new Copier[batches.size()];
        for (int i = 0; i < copiers.length; i++) {
          copiers[i] = gather.copier(batches.get(i).getVector(column), result.getVector(column));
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

  private Copier copier(FieldVector source, FieldVector target) {
    return storageCopier(VectorKey.storage(source), VectorKey.storage(target));
  }

  private Copier storageCopier(FieldVector source, FieldVector target) {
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
    if (source instanceof ListViewVector || source instanceof LargeListViewVector) {
      return skippingNulls(source, viewCopier(source, target));
    }
    if (source instanceof UnionVector union) {
      return sparseUnionCopier(union, (UnionVector) target);
    }
    if (source instanceof DenseUnionVector union) {
      return denseUnionCopier(union, (DenseUnionVector) target);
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

  private Copier structCopier(FieldVector source, StructVector target) {
    Copier fields = childrenCopier(source, target);
    return (from, to) -> {
      target.setIndexDefined(to);
      fields.copy(from, to);
    };
  }

  private Copier sparseUnionCopier(UnionVector source, UnionVector target) {
    Copier members = childrenCopier(source, target);
    return (from, to) -> {
      target.setType(to, MinorType.NULL); // This makes room for the type's id.
      target.getTypeBuffer().setByte(to, source.getTypeValue(from));
      members.copy(from, to);
    };
  }

  private Copier denseUnionCopier(DenseUnionVector source, DenseUnionVector target) {
    Map<Byte, Copier> members = new HashMap<>();
    return (from, to) -> {
      byte type = source.getTypeId(from);
      target.setTypeId(to, type);
      // Arrow leaves a negative id in a row that was never written.
      if (type >= 0) {
        FieldVector member = (FieldVector) target.getVectorByType(type);
        int at = claim(member, 1);
        target.setOffset(to, at);
        members
            .computeIfAbsent(type, id -> copier((FieldVector) source.getVectorByType(id), member))
            .copy(source.getOffset(from), at);
      }
    };
  }

  /** Writes the buffers itself, since Arrow reads all earlier views to start a new one. */
  private Copier viewCopier(FieldVector source, FieldVector target) {
    Copier element = childCopier(source, target, 0);
    FieldVector elements = target.getChildrenFromFields().get(0);
    return (from, to) -> {
      int first =
          Math.toIntExact(
              source instanceof ListViewVector
                  ? source.getOffsetBuffer().getInt(4L * from)
                  : source.getOffsetBuffer().getLong(8L * from));
      int size =
          Math.toIntExact(
              source instanceof ListViewVector views
                  ? views.getSizeBuffer().getInt(4L * from)
                  : ((LargeListViewVector) source).getSizeBuffer().getLong(8L * from));
      int at = claim(elements, size);
      target.setNull(to); // This makes room for the view.
      BitVectorHelper.setBit(target.getValidityBuffer(), to);
      if (target instanceof ListViewVector views) {
        views.getOffsetBuffer().setInt(4L * to, at);
        views.getSizeBuffer().setInt(4L * to, size);
      } else {
        target.getOffsetBuffer().setLong(8L * to, at);
        ((LargeListViewVector) target).getSizeBuffer().setLong(8L * to, size);
      }
      for (int i = 0; i < size; i++) {
        element.copy(first + i, at + i);
      }
    };
  }

  /** Returns the first of the next rows of a child. */
  private int claim(FieldVector child, int rows) {
    return filled.merge(child, rows, Math::addExact) - rows;
  }

  private Copier listCopier(FieldVector source, FieldVector target) {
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

  private Copier childrenCopier(FieldVector source, FieldVector target) {
    Copier[] children = new Copier[target.getChildrenFromFields().size()];
    Arrays.setAll(children, i -> childCopier(source, target, i));
    return (from, to) -> {
      for (Copier child : children) {
        child.copy(from, to);
      }
    };
  }

  private Copier childCopier(FieldVector source, FieldVector target, int child) {
    return copier(
        source.getChildrenFromFields().get(child), target.getChildrenFromFields().get(child));
  }
}
