package dev.sortie.internal.window.buffer;

import dev.sortie.internal.rows.RowField;
import dev.sortie.internal.vectors.ColumnForm;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;

/**
 * Lays rows out with empty slots for a window's results, and later fills those in place. The bytes
 * are the same as a projection of the row and its results would have.
 */
public final class ResultSlots {
  private final FieldValue[] results;
  private final RowField[] resultFields;
  private final int fields;
  private final int inputNullBytes;
  private final int nullBytes;
  private final int inputSlotBytes;

  /** Where the slots that hold offsets lie in the new row. */
  private final int[] offsetSlots;

  /** The room for wide decimals at a row's end. */
  private final int reservedBytes;

  private final boolean fitsInPlace;
  private final UnsafeRow output;
  private byte[] longer = new byte[0];

  public ResultSlots(List<DataType> input, List<FieldValue> values) {
    results = values.toArray(FieldValue[]::new);
    fields = input.size() + results.length;
    resultFields =
        IntStream.range(input.size(), fields)
            .mapToObj(field -> new RowField(field, fields))
            .toArray(RowField[]::new);
    inputNullBytes = UnsafeRow.calculateBitSetWidthInBytes(input.size());
    nullBytes = UnsafeRow.calculateBitSetWidthInBytes(fields);
    inputSlotBytes = Long.BYTES * input.size();
    offsetSlots =
        IntStream.range(0, input.size())
            .filter(field -> !UnsafeRow.isFixedLength(ColumnForm.sqlType(input.get(field))))
            .map(field -> nullBytes + Long.BYTES * field)
            .toArray();
    fitsInPlace = values.stream().allMatch(value -> !value.isVariable || value.isWideDecimal);
    reservedBytes = fitsInPlace ? values.stream().mapToInt(FieldValue::storedBytes).sum() : 0;
    output = new UnsafeRow(fields);
  }

  int fields() {
    return fields;
  }

  int addedBytes() {
    return addedFixedBytes() + reservedBytes;
  }

  private int addedFixedBytes() {
    return nullBytes - inputNullBytes + Long.BYTES * results.length;
  }

  /** Copies an input row. The results' slots and room are left as they were. */
  void widen(byte[] from, int start, int length, byte[] to, int row) {
    int fixedBytes = inputNullBytes + inputSlotBytes;
    if (nullBytes == inputNullBytes) {
      System.arraycopy(from, start, to, row, fixedBytes);
    } else {
      System.arraycopy(from, start, to, row, inputNullBytes);
      Arrays.fill(to, row + inputNullBytes, row + nullBytes, (byte) 0);
      System.arraycopy(from, start + inputNullBytes, to, row + nullBytes, inputSlotBytes);
    }
    if (length > fixedBytes) {
      int moved = row + fixedBytes + addedFixedBytes();
      System.arraycopy(from, start + fixedBytes, to, moved, length - fixedBytes);
    }
    long shift = (long) addedFixedBytes() << 32;
    for (int at : offsetSlots) {
      long slot = RowField.wordAt(to, row + at);
      RowField.putWord(to, row + at, slot == 0 ? 0 : slot + shift);
    }
  }

  /** Gives a row its results. A row with one of variable length is copied to make room for it. */
  public UnsafeRow fill(RowCursor row) {
    byte[] data = row.data;
    int start = row.start;
    int end = row.length() - reservedBytes;
    if (!fitsInPlace) {
      data = copyWithRoom(row);
      start = 0;
    }
    for (int i = 0; i < results.length; i++) {
      results[i].write(data, start, resultFields[i], end);
      end += results[i].storedBytes();
    }
    output.pointTo(data, Platform.BYTE_ARRAY_OFFSET + (long) start, end);
    return output;
  }

  private byte[] copyWithRoom(RowCursor row) {
    long needed = row.length();
    for (FieldValue result : results) {
      needed += result.storedBytes();
    }
    int bytes = RowPage.checkedRowBytes(needed);
    longer = longer.length < bytes ? new byte[Math.max(bytes, bytes + bytes / 4)] : longer;
    System.arraycopy(row.data, row.start, longer, 0, row.length());

    return longer;
  }
}
