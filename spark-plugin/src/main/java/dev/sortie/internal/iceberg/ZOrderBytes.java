package dev.sortie.internal.iceberg;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's Z-order key of some values. Each becomes bytes that sort as it does, and their bits
 * take turns, here a byte of each at a time. A column that has run out of bytes drops out.
 *
 * @param widths how many bytes each column has
 * @param keyBytes where the key is cut off
 * @param signShift how Iceberg spreads the sign of a float over its bits, which 1.12 changed
 */
record ZOrderBytes(List<Integer> widths, int keyBytes, int signShift)
    implements Function<Object[], byte[]>, Serializable {
  /** A byte of each must fit a word. */
  static final int MAX_COLUMNS = Long.BYTES;

  /** For so many columns, each byte with that distance between its bits. */
  private static final long[][] SPREAD = new long[MAX_COLUMNS + 1][256];

  private static final long TRUE = 0x81L << 56;

  static {
    for (int columns = 1; columns <= MAX_COLUMNS; columns++) {
      for (int value = 0; value < 256; value++) {
        for (int bit = 0; bit < Byte.SIZE; bit++) {
          SPREAD[columns][value] |= (long) (value >> bit & 1) << (bit * columns);
        }
      }
    }
  }

  @Override
  public byte[] apply(@Nullable Object[] values) {
    byte[][] parts = new byte[values.length][];
    for (int column = 0; column < parts.length; column++) {
      parts[column] = ordered(values[column], widths.get(column));
    }
    byte[] key = new byte[keyBytes];
    for (int from = 0, to = 0; to < keyBytes; from++) {
      int columns = 0;
      for (byte[] part : parts) {
        columns += from < part.length ? 1 : 0;
      }
      long[] spread = SPREAD[columns];
      long bits = 0;
      for (byte[] part : parts) {
        if (from < part.length) {
          bits = bits << 1 | spread[part[from] & 0xFF];
        }
      }
      while (columns > 0 && to < keyBytes) {
        key[to++] = (byte) (bits >>> (Byte.SIZE * --columns));
      }
    }
    return key;
  }

  private byte[] ordered(@Nullable Object value, int width) {
    if (value == null) {
      return new byte[width];
    }
    if (value instanceof UTF8String text) {
      return start(text, width);
    }
    return value instanceof byte[] bytes
        ? Arrays.copyOf(bytes, width)
        : ByteBuffer.allocate(Long.BYTES).putLong(word(value)).array();
  }

  private long word(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? TRUE : 0;
    }
    if (value instanceof Double || value instanceof Float) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      return bits ^ (bits >> signShift | Long.MIN_VALUE);
    }
    return ((Number) value).longValue() ^ Long.MIN_VALUE;
  }

  /** The whole characters that fit, of the text as Java decodes it. */
  private static byte[] start(UTF8String text, int width) {
    byte[] start = new byte[width];
    int length = Math.min(width, text.numBytes());
    Platform.copyMemory(
        text.getBaseObject(), text.getBaseOffset(), start, Platform.BYTE_ARRAY_OFFSET, length);
    int highBits = 0;
    for (int i = 0; i < length; i++) {
      highBits |= start[i];
    }
    if (highBits >= 0) {
      return start;
    }
    byte[] valid = text.toString().getBytes(StandardCharsets.UTF_8);
    int end = Math.min(width, valid.length);
    while (end < valid.length && (valid[end] & 0xC0) == 0x80) {
      end--;
    }
    return Arrays.copyOf(Arrays.copyOf(valid, end), width);
  }
}
