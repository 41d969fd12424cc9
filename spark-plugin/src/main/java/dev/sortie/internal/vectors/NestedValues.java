package dev.sortie.internal.vectors;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.internal.interop.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Gives a vector's {@link ColumnForm#OPAQUE} values as the very bytes that they have in Spark's
 * rows. It writes structs, arrays and maps straight from Spark's own vectors, where Spark's
 * projection makes objects for each value inside. Other types and vectors go through that
 * projection.
 */
final class NestedValues {
  private static final int WIDE_DECIMAL_BYTES = 16;

  private final DataType type;
  private final TypeNode root;
  private @Nullable UnsafeProjection projection;

  /** The open vector, if it needs the projection. */
  private @Nullable ColumnarBatch projected;

  private byte[] bytes = new byte[256];

  NestedValues(DataType type) {
    this.type = type;
    root = new TypeNode(type);
  }

  /**
   * @param isNew whether the vector may have been filled since it was last opened
   */
  void open(ColumnVector vector, boolean isNew) {
    if (root.isKnown && VectorCopier.isSparksOwn(vector)) {
      projected = null;
      root.open((WritableColumnVector) vector, isNew);
      return;
    }
    projected = new ColumnarBatch(new ColumnVector[] {vector}, Integer.MAX_VALUE);
    if (projection == null) {
      projection =
          UnsafeProjection.create(
              Scala.<Expression>seq(List.of(new BoundReference(0, type, true))));
    }
  }

  /** The bytes of a value that is not null, which the next call overwrites. */
  UTF8String get(int row) {
    if (projected != null) {
      return Objects.requireNonNull(projection).apply(projected.getRow(row)).getUTF8String(0);
    }
    int length = root.write(row, 0);
    return UTF8String.fromBytes(bytes, 0, length);
  }

  private void reserve(long end) {
    if (end + Batch.EXCESS_BYTES > bytes.length) {
      Batch.checkRowBytes(end);
      bytes = Arrays.copyOf(bytes, (int) (end + end / 2 + Batch.EXCESS_BYTES));
    }
  }

  private void putLong(int at, long value) {
    Platform.putLong(bytes, BYTE_ARRAY_OFFSET + (long) at, value);
  }

  private void setNull(int bits, int index) {
    bytes[bits + (index >>> 3)] |= (byte) (1 << (index & 7));
  }

  private static int toWords(int bytes) {
    return (bytes + 7) & -8;
  }

  /** A type, and the vector of its values. It is one class, so that no call is virtual. */
  private final class TypeNode {
    final DataType type;
    final ColumnForm form;
    final TypeNode[] children;
    final boolean isKnown;

    /** The bytes of a number in an array, or 0 for a value of variable width. */
    final int width;

    final VectorDictionary decoded = new VectorDictionary();

    @SuppressWarnings("NullAway.Init") // Nothing is written before it is opened.
    WritableColumnVector vector;

    /** The array that holds all of a vector's binary, once it is known, and where that starts. */
    @Nullable Object binaryBase;

    long binaryOrigin;

    TypeNode(DataType declared) {
      type = ColumnForm.sqlType(declared);
      form = ColumnForm.of(type);
      children = childTypes().map(TypeNode::new).toArray(TypeNode[]::new);
      isKnown =
          form == ColumnForm.OPAQUE
              ? children.length > 0 && Stream.of(children).allMatch(child -> child.isKnown)
              : form != ColumnForm.VOID;
      width = form == ColumnForm.WIDE_DECIMAL ? 0 : form.columnType.width();
    }

    Stream<DataType> childTypes() {
      if (type instanceof StructType struct) {
        return Stream.of(struct.fields()).map(StructField::dataType);
      } else if (type instanceof MapType map) {
        return Stream.of(map.keyType(), map.valueType());
      }
      return type instanceof ArrayType array ? Stream.of(array.elementType()) : Stream.empty();
    }

    void open(WritableColumnVector values, boolean isNew) {
      vector = values;
      binaryOrigin = 0;
      if (isNew) {
        decoded.open(true, false);
      }
      for (int i = 0; i < children.length; i++) {
        children[i].open(values.getChild(i), isNew);
      }
    }

    /** Writes a value of variable width, padded with zeros to whole words, and gives its length. */
    int write(int row, int at) {
      if (form != ColumnForm.OPAQUE) {
        return form == ColumnForm.WIDE_DECIMAL ? writeWideDecimal(row, at) : writeBinary(row, at);
      } else if (type instanceof StructType) {
        return writeStruct(row, at);
      }
      int first = vector.getArrayOffset(row);
      int count = vector.getArrayLength(row);
      if (children.length == 1) {
        return children[0].writeElements(first, count, at);
      }
      int keys = children[0].writeElements(first, count, at + 8);
      putLong(at, keys);
      return 8 + keys + children[1].writeElements(first, count, at + 8 + keys);
    }

    int writeStruct(int row, int at) {
      int slots = at + (children.length + 63) / 64 * 8;
      int end = slots + 8 * children.length;
      reserve(end);
      clearNullBits(at, slots);
      for (int i = 0; i < children.length; i++) {
        TypeNode field = children[i];
        boolean isNull = field.vector.isNullAt(row);
        long slot = 0;
        if (isNull) {
          setNull(at, i);
        }
        if (field.form == ColumnForm.WIDE_DECIMAL) {
          // It has room for any value, even when it is null.
          clearWideDecimal(end);
          slot = (long) (end - at) << 32 | (isNull ? 0 : field.writeWideDecimal(row, end));
          end += WIDE_DECIMAL_BYTES;
        } else if (!isNull && field.width > 0) {
          slot = field.number(row);
        } else if (!isNull) {
          int length =
              field.form == ColumnForm.OPAQUE ? field.write(row, end) : field.writeBinary(row, end);
          slot = (long) (end - at) << 32 | length;
          end += toWords(length);
        }
        putLong(slots + 8 * i, slot);
      }
      return end - at;
    }

    /** Writes an array of some of this node's values. */
    int writeElements(int first, int count, int at) {
      int slotBytes = width == 0 ? 8 : width;
      int slots = at + 8 + (count + 63) / 64 * 8;
      reserve(slots + (long) count * slotBytes);
      int end = slots + toWords(count * slotBytes);
      putLong(at, count);
      clearNullBits(at + 8, slots);
      for (int i = 0; i < count; i++) {
        long slot = 0;
        if (vector.isNullAt(first + i)) {
          setNull(at + 8, i);
        } else if (width > 0) {
          slot = number(first + i);
        } else {
          int length =
              form == ColumnForm.STRING ? writeBinary(first + i, end) : write(first + i, end);
          slot = (long) (end - at) << 32 | length;
          end += toWords(length);
        }
        // A narrow number's zeros are overwritten by the next, or are the padding after the last.
        putLong(slots + i * slotBytes, slot);
      }
      return end - at;
    }

    /** The first word apart, since there is seldom a second, and a loop costs more than it. */
    void clearNullBits(int from, int to) {
      putLong(from, 0);
      if (to - from > 8) {
        Arrays.fill(bytes, from, to, (byte) 0);
      }
    }

    /** A number's bits, with zeros above them. */
    long number(int row) {
      return switch (form) {
        case BOOLEAN -> vector.getBoolean(row) ? 1 : 0;
        case BYTE -> Byte.toUnsignedLong(vector.getByte(row));
        case SHORT -> Short.toUnsignedLong(vector.getShort(row));
        case INT -> Integer.toUnsignedLong(vector.getInt(row));
        case FLOAT -> Integer.toUnsignedLong(Float.floatToRawIntBits(vector.getFloat(row)));
        case DOUBLE -> Double.doubleToRawLongBits(vector.getDouble(row));
        case DECIMAL ->
            ((DecimalType) type).precision() > Decimal.MAX_INT_DIGITS()
                ? vector.getLong(row)
                : vector.getInt(row);
        default -> vector.getLong(row);
      };
    }

    int writeBinary(int row, int at) {
      if (vector.hasDictionary()) {
        long span = decoded.span(vector.getDictionaryIds().getDictId(row), vector, row);
        return copyPadded(decoded.bytes(), span >>> 32, (int) span, at);
      }
      int length = vector.getArrayLength(row);
      if (binaryOrigin == 0 && length > 0) {
        UTF8String binary = vector.getUTF8String(row);
        binaryBase = binary.getBaseObject();
        binaryOrigin = binary.getBaseOffset() - vector.getArrayOffset(row);
      }
      return length == 0
          ? 0
          : copyPadded(binaryBase, binaryOrigin + vector.getArrayOffset(row), length, at);
    }

    int copyPadded(@Nullable Object base, long from, int length, int at) {
      reserve((long) at + length);
      if (length <= 16
          && base instanceof byte[] array
          && from + 16 <= BYTE_ARRAY_OFFSET + (long) array.length) {
        putLong(at, Platform.getLong(array, from));
        putLong(at + 8, Platform.getLong(array, from + 8));
      } else {
        Platform.copyMemory(base, from, bytes, BYTE_ARRAY_OFFSET + (long) at, length);
      }
      putLong(at + length, 0);
      return length;
    }

    /** A vector may hold more bytes of sign than a row does. */
    int writeWideDecimal(int row, int at) {
      byte[] value = vector.getBinary(row);
      int first = 0;
      while (first + 1 < value.length && value[first] == value[first + 1] >> 7) {
        first++;
      }
      int length = value.length - first;
      clearWideDecimal(at);
      System.arraycopy(value, first, bytes, at, length);
      return length;
    }

    void clearWideDecimal(int at) {
      reserve((long) at + WIDE_DECIMAL_BYTES);
      putLong(at, 0);
      putLong(at + 8, 0);
    }
  }
}
