package dev.sortie.internal.keys;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/**
 * Reduces keys of any length to a few words that sort as they do. A {@link KeyWriter} gives it a
 * row's keys as numbers, of which it skips those that agree with one row's, the pivot's. So a
 * prefix that all rows share takes no room, and the writer can stop soon after it.
 *
 * <pre>
 * | the side of the pivot, and how far they agree: 2 | the numbers from there: 29 | is partial: 1 |
 * </pre>
 *
 * <p>Rows with the same digest tie on the keys, unless it is partial.
 */
public final class KeyDigest {
  public static final int WORDS = 4;

  private static final int HEAD_BYTES = 2;
  private static final int END = WORDS * Long.BYTES - 1;
  private static final int MAX_PIVOT_NUMBERS = 1 << 12;

  /** The head of a row that agrees with all of the pivot, between those of the two sides. */
  private static final int AGREES = MAX_PIVOT_NUMBERS;

  /** Of a text, in each number. The last byte says how many it holds, or that more follow. */
  private static final int TEXT_BYTES = Long.BYTES - 1;

  private final byte[] bytes = new byte[(WORDS + 1) * Long.BYTES];
  private long[] pivot = new long[16];
  private int pivotLength;
  private boolean isPivot;
  private long flip;
  private int agreed;
  private int head;
  private int length;
  private boolean isPartial;
  private boolean isGuess;

  /** Starts a row's digest. The first row is the pivot of those that follow. */
  public void begin(boolean isFirstRow) {
    isPivot = isFirstRow;
    pivotLength = isFirstRow ? 0 : pivotLength;
    agreed = 0;
    head = AGREES;
    length = HEAD_BYTES;
    isPartial = false;
    isGuess = false;
    Arrays.fill(bytes, (byte) 0);
  }

  /** Starts one of the row's keys, and returns whether its value must follow. */
  public boolean key(boolean isNull, boolean nullsFirst, boolean descending) {
    flip = 0;
    putUnsigned(isNull == nullsFirst ? 0 : 1, 1);
    flip = descending ? -1 : 0;
    return !isNull;
  }

  /** Whether nothing more can change the digest. */
  public boolean isPartial() {
    return isPartial;
  }

  /** Whether the row may be out of its place among other rows' digests. */
  public boolean isGuess() {
    return isGuess;
  }

  public boolean differsFromPivot() {
    return head != AGREES;
  }

  /** The words compare as unsigned numbers, the first one first. */
  public void copyTo(long[] words, int at) {
    bytes[0] = (byte) (head >>> 8);
    bytes[1] = (byte) head;
    bytes[END] = (byte) (isPartial ? 1 : 0);
    for (int i = 0; i < WORDS; i++) {
      words[at + i] = Long.reverseBytes(Platform.getLong(bytes, BYTE_ARRAY_OFFSET + 8L * i));
    }
  }

  public static boolean isPartial(long[] words, int at) {
    return (words[at + WORDS - 1] & 1) != 0;
  }

  /** Leaves out the rest of the keys. */
  void stop() {
    isPartial = true;
  }

  /** The same, after numbers that only approximate the value. */
  void stopAtGuess() {
    isPartial = true;
    isGuess = true;
  }

  /** Starts a member of a struct or list, and returns whether its value must follow. */
  boolean member(boolean isNull) {
    putUnsigned(isNull ? 1 : 2, 1);
    return !isNull && !isPartial;
  }

  void endList() {
    putUnsigned(0, 1);
  }

  void putSigned(long value, int width) {
    putUnsigned(value ^ (1L << (8 * width - 1)), width);
  }

  /** Adding zero turns -0.0 into 0.0, and all NaNs have the same bits here. */
  void putDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    putSigned(bits ^ ((bits >> 63) >>> 1), 8);
  }

  void putBytes(byte[] text) {
    putBytes(text, BYTE_ARRAY_OFFSET, text.length);
  }

  void putBytes(Object base, long offset, int count) {
    long end = offset + count;
    for (; end - offset > TEXT_BYTES; offset += TEXT_BYTES) {
      if (isPartial) {
        return;
      }
      putUnsigned(Long.reverseBytes(Platform.getLong(base, offset)) | 0xFF, Long.BYTES);
    }
    long last = end - offset;
    for (int shift = 56; offset < end; shift -= 8) {
      last |= (Platform.getByte(base, offset++) & 0xFFL) << shift;
    }
    putUnsigned(last, Long.BYTES);
  }

  void putUnsigned(long value, int width) {
    long number = (value ^ flip) << (64 - 8 * width);
    if (isPartial || (head == AGREES && agrees(number))) {
      return;
    }
    Platform.putLong(bytes, BYTE_ARRAY_OFFSET + (long) length, Long.reverseBytes(number));
    length += width;
    isPartial = length > END;
  }

  private boolean agrees(long number) {
    if (agreed == pivotLength) {
      extendPivot(number);
    } else if (number != pivot[agreed]) {
      // On either side, the longer a row agrees with the pivot, the nearer to it it belongs.
      head = Long.compareUnsigned(number, pivot[agreed]) < 0 ? agreed : 2 * AGREES - agreed;
      return false;
    }
    agreed++;
    return true;
  }

  private void extendPivot(long number) {
    if (!isPivot || pivotLength == MAX_PIVOT_NUMBERS) {
      stop();
      return;
    }
    if (pivotLength == pivot.length) {
      pivot = Arrays.copyOf(pivot, 2 * pivotLength);
    }
    pivot[pivotLength++] = number;
  }
}
