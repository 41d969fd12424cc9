package dev.sortie.internal.window.buffer;

import dev.sortie.internal.rows.RowField;
import dev.sortie.internal.vectors.ColumnForm;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/** One value of any type, copied out of its row. */
public final class FieldValue {
  /** The room that a row gives a decimal of over 18 digits, even a null one. */
  static final int WIDE_DECIMAL_BYTES = 16;

  /** The bytes are kept as in a row of this field alone, behind its null bits and its slot. */
  private static final int BYTES_AT = 2 * Long.BYTES;

  private static final RowField ONLY_FIELD = new RowField(0, 1);

  final boolean isVariable;
  final boolean isWideDecimal;
  private final DataType type;
  private final int unusedBits;
  private final UnsafeRow row = new UnsafeRow(1);
  private boolean isNull = true;

  /** For a value of variable length, that length. */
  private long slot;

  private byte[] bytes = new byte[BYTES_AT + WIDE_DECIMAL_BYTES];

  public FieldValue(DataType declared) {
    type = ColumnForm.sqlType(declared);
    isVariable = !UnsafeRow.isFixedLength(type);
    isWideDecimal = isVariable && type instanceof DecimalType;
    unusedBits = isVariable ? 0 : Long.SIZE - Byte.SIZE * type.defaultSize();
  }

  /** A user's type is given as the one that stores it. */
  public DataType type() {
    return type;
  }

  public boolean isNull() {
    return isNull;
  }

  /** Whether its {@link #integer} is all of it, and sorts as it does. */
  public boolean isInteger() {
    return !isVariable && !isFloat();
  }

  public boolean isFloat() {
    return type instanceof DoubleType || type instanceof FloatType;
  }

  /** Of a decimal, the low 64 bits of the unscaled value. */
  public long integer() {
    if (!isWideDecimal) {
      return slot << unusedBits >> unusedBits;
    }
    return slot <= Long.BYTES ? bigEndian(0, slot) : bigEndian((int) slot - Long.BYTES, Long.BYTES);
  }

  /** The bits above those of {@link #integer}. */
  public long highBits() {
    return isWideDecimal && slot > Long.BYTES ? bigEndian(0, slot - Long.BYTES) : integer() >> 63;
  }

  private long bigEndian(int from, long length) {
    return Long.reverseBytes(RowField.wordAt(bytes, BYTES_AT + from))
        >> (Long.SIZE - Byte.SIZE * length);
  }

  /** A float or an integer, as a cast gives it. */
  public double toDouble() {
    if (type instanceof DoubleType) {
      return Double.longBitsToDouble(slot);
    }
    return type instanceof FloatType ? Float.intBitsToFloat((int) slot) : (double) integer();
  }

  public void setNull() {
    isNull = true;
    slot = 0;
  }

  public void setDouble(double value) {
    setInteger(Double.doubleToRawLongBits(value));
  }

  public void setInteger(long value) {
    setInteger(value >> 63, value);
  }

  /** It must fit the type. */
  public void setInteger(long high, long low) {
    isNull = false;
    if (!isWideDecimal) {
      slot = low << unusedBits >>> unusedBits;
      return;
    }
    // A row has the shortest big-endian two's complement, and then zeros.
    long sign = high >> 63;
    int signBits =
        high != sign
            ? Long.numberOfLeadingZeros(high ^ sign)
            : Long.SIZE + Long.numberOfLeadingZeros(low ^ sign);
    int dropped = (signBits - 1) & -Byte.SIZE;
    long first = dropped >= Long.SIZE ? low << dropped : high << dropped | low >>> 1 >>> ~dropped;
    long second = dropped >= Long.SIZE ? 0 : low << dropped;
    RowField.putWord(bytes, BYTES_AT, Long.reverseBytes(first));
    RowField.putWord(bytes, BYTES_AT + Long.BYTES, Long.reverseBytes(second));
    slot = (long) WIDE_DECIMAL_BYTES - dropped / Byte.SIZE;
  }

  public void set(FieldValue other) {
    set(other.isNull, other.slot, other.bytes, BYTES_AT);
  }

  /** Takes the only field of a projection's result. */
  public void set(UnsafeRow projected) {
    read((byte[]) projected.getBaseObject(), 0, ONLY_FIELD);
  }

  void read(byte[] data, int row, RowField field) {
    long read = field.slot(data, row);
    set(field.isNull(data, row), isVariable ? (int) read : read, data, row + (int) (read >>> 32));
  }

  private void set(boolean isAbsent, long value, byte[] from, int start) {
    isNull = isAbsent;
    slot = isAbsent ? 0 : value;
    if (isVariable && !isAbsent) {
      int end = BYTES_AT + storedBytes();
      bytes = bytes.length < end ? new byte[end] : bytes;
      RowField.putWord(bytes, end - Long.BYTES, 0);
      RowField.putWord(bytes, end - 2 * Long.BYTES, 0);
      System.arraycopy(from, start, bytes, BYTES_AT, (int) value);
    }
  }

  /** What it takes of a row, besides its slot. */
  int storedBytes() {
    if (isWideDecimal) {
      return WIDE_DECIMAL_BYTES;
    }
    return isVariable ? ByteArrayMethods.roundNumberOfBytesToNearestWord((int) slot) : 0;
  }

  /** Sets a row's field, and writes its {@link #storedBytes} at an offset in that row. */
  void write(byte[] data, int row, RowField field, int offset) {
    if (isWideDecimal) {
      field.set(data, row, isNull, (long) offset << 32 | slot);
      RowField.putWord(data, row + offset, isNull ? 0 : RowField.wordAt(bytes, BYTES_AT));
      RowField.putWord(
          data,
          row + offset + Long.BYTES,
          isNull ? 0 : RowField.wordAt(bytes, BYTES_AT + Long.BYTES));
    } else if (isVariable && !isNull) {
      field.set(data, row, false, (long) offset << 32 | slot);
      System.arraycopy(bytes, BYTES_AT, data, row + offset, storedBytes());
    } else {
      field.set(data, row, isNull, slot);
    }
  }

  /** A row of this field alone, which is valid until the value changes. */
  public UnsafeRow asRow() {
    RowField.putWord(bytes, 0, 0);
    ONLY_FIELD.set(bytes, 0, isNull, isVariable ? (long) BYTES_AT << 32 | slot : slot);
    row.pointTo(bytes, BYTES_AT + storedBytes());
    return row;
  }
}
