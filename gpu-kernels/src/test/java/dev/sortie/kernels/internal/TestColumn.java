package dev.sortie.kernels.internal;

import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;

/** A column as Java values. A null row has bytes too, which no order may depend on. */
public final class TestColumn {
  public final ValueType type;
  public final byte[][] values;
  private final BitSet nulls;

  /** Whether the column has a validity buffer, which it may without having a null. */
  private final boolean nullable;

  private TestColumn(ValueType type, byte[][] values, BitSet nulls, boolean nullable) {
    this.type = type;
    this.values = values;
    this.nulls = nulls;
    this.nullable = nullable;
  }

  public static TestColumn of(ValueType type, byte[][] values) {
    return new TestColumn(type, values, new BitSet(), false);
  }

  public static TestColumn of(ValueType type, Shape shape, int rows, Random random) {
    return of(type, shape.values(type, rows, random));
  }

  public static TestColumn ofInts(int[] values) {
    return of(
        ValueType.INT32,
        Arrays.stream(values).mapToObj(ValueType.INT32::of).toArray(byte[][]::new));
  }

  /** Makes a share of the rows null, and puts garbage under them. */
  public TestColumn withNulls(double share, Random random) {
    byte[][] garbled = values.clone();
    BitSet chosen = new BitSet();
    for (int row = 0; row < garbled.length; row++) {
      if (random.nextDouble() < share) {
        chosen.set(row);
        garbled[row] = type.random(random);
      }
    }
    return new TestColumn(type, garbled, chosen, true);
  }

  public TestColumn select(int[] rows) {
    byte[][] selected = new byte[rows.length][];
    BitSet selectedNulls = new BitSet();
    for (int i = 0; i < rows.length; i++) {
      selected[i] = values[rows[i]];
      selectedNulls.set(i, nulls.get(rows[i]));
    }
    return new TestColumn(type, selected, selectedNulls, nullable);
  }

  /** The same values, without a validity buffer if none is null. */
  public TestColumn withoutIdleValidity() {
    return new TestColumn(type, values, nulls, !nulls.isEmpty());
  }

  /** The same nulls over other values. */
  public TestColumn withValues(ValueType otherType, byte[][] otherValues) {
    return new TestColumn(otherType, otherValues, nulls, nullable);
  }

  TestColumn plus(TestColumn other) {
    byte[][] both = Arrays.copyOf(values, values.length + other.values.length);
    System.arraycopy(other.values, 0, both, values.length, other.values.length);
    BitSet bothNulls = (BitSet) nulls.clone();
    other.nulls.stream().forEach(row -> bothNulls.set(values.length + row));
    return new TestColumn(type, both, bothNulls, nullable || other.nullable);
  }

  public boolean isNull(int row) {
    return nulls.get(row);
  }

  /**
   * Lays the column out in native memory, with buffers no better aligned than Column promises. The
   * bytes before a first offset that is not zero are guard bytes.
   */
  public Column write(GuardedMemory memory, int firstOffset) {
    int rows = values.length;
    long validity = nullable ? memory.allocate((rows + 63L) / 64 * 8, 8) : 0;
    for (int row = 0; row < rows && nullable; row++) {
      int others = Memory.getByte(validity + row / 8) & ~(1 << row % 8);
      Memory.putByte(validity + row / 8, (byte) (others | (nulls.get(row) ? 0 : 1 << row % 8)));
    }
    boolean variable = type == ValueType.BYTES;
    long offsets = variable ? memory.allocate(4L * (rows + 1), 4) : 0;
    int end = variable ? firstOffset : 0;
    long bytes = Arrays.stream(values).mapToLong(value -> value.length).sum();
    long address = memory.allocate(bytes, variable ? 3 : 8) - end;
    for (int row = 0; row <= rows; row++) {
      if (variable) {
        Memory.putInt(offsets + 4L * row, end);
      }
      if (row < rows) {
        Memory.copy(values[row], 0, address + end, values[row].length);
        end += values[row].length;
      }
    }
    return new Column(type.width, validity, offsets, address);
  }

  public int compare(KeyColumn key, int row, TestColumn other, int otherRow) {
    boolean isNull = nulls.get(row);
    boolean otherIsNull = other.nulls.get(otherRow);
    if (isNull || otherIsNull) {
      return Boolean.compare(isNull, otherIsNull) * (key.nullsFirst() ? -1 : 1);
    }
    return key.descending()
        ? type.compare(other.values[otherRow], values[row])
        : type.compare(values[row], other.values[otherRow]);
  }
}
