package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.order.KeyColumn;

/**
 * The pieces that a key is read in. Each gives a row a signed 64-bit value, whose ascending order
 * is the key's among rows that tie on the earlier pieces.
 *
 * <pre>
 * integer, float   NULLS NUMBER
 * 128-bit integer  NULLS NUMBER LOW_HALF
 * bytes            NULLS CHUNK(0) CHUNK(8) ... LENGTH
 * </pre>
 *
 * <p>Only {@link #NULLS} looks at validity: the others read whatever lies under a null.
 */
enum CpuKeyField {
  /** 0 for the rows that come first, be they the nulls or the others, and 1 for the rest. */
  NULLS {
    @Override
    void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out) {
      long validity = column.validity();
      int flip = key.nullsFirst() ? 0 : 1;
      for (int i = 0; i < count; i++) {
        Words.put(out, i, (validity == 0 ? 1 : bit(validity, rows[i])) ^ flip);
      }
    }
  },

  /** A number, or the high half of a 128-bit one. */
  NUMBER {
    @Override
    void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out) {
      int width = column.width();
      int unused = 64 - 8 * Math.min(width, 8);
      long values = column.values() + (width == 16 ? 8 : 0);
      long flip = direction(key);
      if (key.kind() == KeyColumn.Kind.FLOAT) {
        for (int i = 0; i < count; i++) {
          long bits = Memory.getLong(values + (long) width * rows[i]);
          Words.put(out, i, floatOrder(bits, width) ^ flip);
        }
      } else {
        flip ^= key.kind() == KeyColumn.Kind.UNSIGNED ? Long.MIN_VALUE : 0;
        readIntegers(values, width, unused, flip, rows, count, out);
      }
    }
  },

  LOW_HALF {
    @Override
    void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out) {
      readIntegers(column.values(), 16, 0, direction(key) ^ Long.MIN_VALUE, rows, count, out);
    }
  },

  /** The eight bytes from {@code depth}, the first one highest, with zeros past the value's end. */
  CHUNK {
    @Override
    void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out) {
      long offsets = column.offsets();
      long values = column.values();
      long flip = direction(key) ^ Long.MIN_VALUE;
      // Two loops, so that many of the cache misses of each are under way at once.
      for (int i = 0; i < count; i++) {
        Words.put(out, i, Memory.getLong(offsets + 4L * rows[i]));
      }
      for (int i = 0; i < count; i++) {
        long startAndEnd = Words.get(out, i);
        int end = (int) (startAndEnd >>> 32);
        int left = Math.max(0, end - (int) startAndEnd - depth);
        int halfBits = 4 * Math.min(left, 8);
        long bytes = Memory.getLong(values + (end - left)) & ~(-1L << halfBits << halfBits);
        Words.put(out, i, Long.reverseBytes(bytes) ^ flip);
      }
    }
  },

  /** The length, where all that go on past {@code depth} bytes tie. */
  LENGTH {
    @Override
    void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out) {
      long flip = direction(key);
      int longest = depth == Integer.MAX_VALUE ? depth : depth + 1;
      for (int i = 0; i < count; i++) {
        Words.put(out, i, Math.min(BinaryValues.length(column, rows[i]), longest) ^ flip);
      }
    }
  };

  /** The rows to read at a time, so that their values stay in the first-level cache. */
  static final int BLOCK_ROWS = 512;

  /** Writes a word to {@code out} for each of the first {@code count} rows. */
  abstract void read(KeyColumn key, Column column, int depth, int[] rows, int count, long out);

  static int bit(long bitmap, int row) {
    return (int) (Words.get(bitmap, row >>> 6) >>> row) & 1;
  }

  static long direction(KeyColumn key) {
    return key.descending() ? -1 : 0;
  }

  /** The signed magnitude of the float in the low bytes, with one magnitude for all NaNs. */
  static long floatOrder(long bits, int width) {
    int unused = 64 - 8 * width;
    long infinity = width == 4 ? 0x7f80_0000L : 0x7ff0_0000_0000_0000L;
    long sign = bits << unused >> 63;
    long magnitude = bits & (Long.MAX_VALUE >>> unused);
    return magnitude > infinity ? infinity + 1 : (magnitude ^ sign) - sign;
  }

  private static void readIntegers(
      long values, int width, int unused, long flip, int[] rows, int count, long out) {
    for (int i = 0; i < count; i++) {
      long bits = Memory.getLong(values + (long) width * rows[i]);
      Words.put(out, i, ((bits << unused) ^ flip) >> unused);
    }
  }
}
