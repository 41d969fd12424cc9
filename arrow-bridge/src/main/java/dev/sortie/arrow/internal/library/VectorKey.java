package dev.sortie.arrow.internal.library;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.KeyBytes;
import dev.sortie.kernels.internal.Memory;
import java.util.List;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.jspecify.annotations.Nullable;

/** Copies a key from any of Arrow's vectors that have an order into a batch. */
public final class VectorKey {
  private final FieldVector vector;
  private final ColumnType type;
  private final @Nullable ValueWriter writer;

  private interface ValueWriter {
    void write(int row, KeyBytes out);
  }

  /** Refuses a vector that has no order. */
  public VectorKey(FieldVector column) {
    vector = storage(column);
    ColumnType plain = plainType(vector);
    type = plain == null ? ColumnType.BYTES : plain;
    if (vector instanceof VariableWidthFieldVector bytes) {
      writer = (row, out) -> out.putLast(bytes.get(row));
    } else {
      writer = plain == null ? writer(vector) : null;
    }
  }

  /** The vector that holds the values: itself, unless it is of an extension type. */
  static FieldVector storage(FieldVector vector) {
    return vector instanceof ExtensionTypeVector<?> extension
        ? storage(extension.getUnderlyingVector())
        : vector;
  }

  public ColumnType type() {
    return type;
  }

  /** Returns how many rows it copied, which is fewer than asked for if they are large. */
  public int copy(int from, int count, Batch batch, int column) {
    int copied = 0;
    if (writer == null) {
      long values = vector.getDataBufferAddress() + (long) type.width() * from;
      Memory.copy(values, batch.values(column), (long) type.width() * count);
      copied = count;
    } else {
      KeyBytes out = new KeyBytes(batch, column);
      for (; copied < count && out.size() < Batch.TARGET_BYTES; copied++) {
        if (!vector.isNull(from + copied)) {
          writer.write(from + copied, out);
        }
        out.endRow();
      }
    }
    for (int done = 0; done < copied; done += 64) {
      long nulls = 0;
      for (int i = 0; i < Math.min(64, copied - done); i++) {
        nulls |= (vector.isNull(from + done + i) ? 1L : 0L) << i;
      }
      Memory.putLong(batch.validity(column) + done / 8, ~nulls);
    }
    return copied;
  }

  /** The type of a vector whose values are keys as they stand. */
  private static @Nullable ColumnType plainType(FieldVector vector) {
    if (vector.getField().getDictionary() != null) {
      throw noOrder(vector, "is dictionary-encoded, so decode it first");
    }
    return switch (vector.getMinorType()) {
      case TINYINT -> ColumnType.INT8;
      case SMALLINT -> ColumnType.INT16;
      case INT, DATEDAY, TIMESEC, TIMEMILLI, INTERVALYEAR -> ColumnType.INT32;
      case BIGINT, DATEMILLI, TIMEMICRO, TIMENANO, DURATION -> ColumnType.INT64;
      case TIMESTAMPSEC, TIMESTAMPMILLI, TIMESTAMPMICRO, TIMESTAMPNANO -> ColumnType.INT64;
      case TIMESTAMPSECTZ, TIMESTAMPMILLITZ, TIMESTAMPMICROTZ, TIMESTAMPNANOTZ -> ColumnType.INT64;
      case DECIMAL -> ColumnType.INT128;
      case UINT1 -> ColumnType.UINT8;
      case UINT2 -> ColumnType.UINT16;
      case UINT4 -> ColumnType.UINT32;
      case UINT8 -> ColumnType.UINT64;
      case FLOAT4 -> ColumnType.FLOAT32;
      case FLOAT8 -> ColumnType.FLOAT64;
      default -> null;
    };
  }

  private static ValueWriter writer(FieldVector vector) {
    ColumnType plain = plainType(vector);
    return switch (vector.getMinorType()) {
      case NULL -> (row, out) -> {};
      case BIT -> (row, out) -> out.putUnsigned(((BitVector) vector).get(row), 1);
      case UINT1, UINT2, UINT4, UINT8 ->
          (row, out) -> out.putUnsigned(((BaseIntVector) vector).getValueAsLong(row), 8);
      case FLOAT2 -> (row, out) -> out.putDouble(((Float2Vector) vector).getValueAsFloat(row));
      case FLOAT4, FLOAT8 ->
          (row, out) -> out.putDouble(((FloatingPointVector) vector).getValueAsDouble(row));
      case DECIMAL ->
          (row, out) -> out.putBigInteger(((DecimalVector) vector).getObject(row).unscaledValue());
      case DECIMAL256 ->
          (row, out) ->
              out.putBigInteger(((Decimal256Vector) vector).getObject(row).unscaledValue());
      case FIXEDSIZEBINARY -> (row, out) -> out.putLast(((FixedSizeBinaryVector) vector).get(row));
      case VARCHAR, VARBINARY, LARGEVARCHAR, LARGEVARBINARY, VIEWVARCHAR, VIEWVARBINARY ->
          (row, out) -> out.putBytes(((VariableWidthFieldVector) vector).get(row));
      case LIST, FIXED_SIZE_LIST, LARGELIST -> listWriter(vector);
      case STRUCT -> structWriter(vector.getChildrenFromFields());
      default -> {
        if (plain == null) {
          throw noOrder(
              vector, "is of type " + vector.getField().getType() + ", which has no order");
        }
        yield signedWriter(vector, plain.width());
      }
    };
  }

  private static ValueWriter signedWriter(FieldVector vector, int width) {
    return (row, out) -> {
      long at = (long) width * row;
      var values = vector.getDataBuffer();
      long value =
          switch (width) {
            case 1 -> values.getByte(at);
            case 2 -> values.getShort(at);
            case 4 -> values.getInt(at);
            default -> values.getLong(at);
          };
      out.putSigned(value, width);
    };
  }

  private static ValueWriter listWriter(FieldVector list) {
    ValueWriter element = memberWriter(list.getChildrenFromFields().get(0));
    return (row, out) -> {
      for (int at = elementsFrom(list, row), to = elementsTo(list, row); at < to; at++) {
        element.write(at, out);
      }
      out.endList();
    };
  }

  static int elementsFrom(FieldVector list, int row) {
    return list instanceof LargeListVector large
        ? Math.toIntExact(large.getElementStartIndex(row))
        : ((BaseListVector) list).getElementStartIndex(row);
  }

  static int elementsTo(FieldVector list, int row) {
    return list instanceof LargeListVector large
        ? Math.toIntExact(large.getElementEndIndex(row))
        : ((BaseListVector) list).getElementEndIndex(row);
  }

  private static ValueWriter structWriter(List<FieldVector> fields) {
    List<ValueWriter> members = fields.stream().map(VectorKey::memberWriter).toList();
    return (row, out) -> members.forEach(member -> member.write(row, out));
  }

  private static ValueWriter memberWriter(FieldVector vector) {
    ValueWriter value = writer(storage(vector));
    return (row, out) -> {
      if (out.member(vector.isNull(row))) {
        value.write(row, out);
      }
    };
  }

  private static IllegalArgumentException noOrder(FieldVector vector, String why) {
    return new IllegalArgumentException("keys: the column '" + vector.getName() + "' " + why);
  }
}
