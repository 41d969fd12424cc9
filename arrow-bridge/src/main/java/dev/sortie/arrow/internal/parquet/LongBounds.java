package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.parquet.PageSummary;
import java.util.Arrays;

/**
 * Shortens the bounds of long binaries, which would otherwise take as much memory as their page.
 * What is left is still a bound, starts as it did, and is UTF-8 if it was.
 */
final class LongBounds {
  private LongBounds() {}

  static PageSummary shorten(PageSummary page, int keptBytes) {
    return Math.max(page.min().length, page.max().length) <= keptBytes
        ? page
        : new PageSummary(
            page.repetitionCounts(),
            page.definitionCounts(),
            page.valueBytes(),
            lower(page.min(), keptBytes),
            upper(page.max(), keptBytes));
  }

  private static byte[] lower(byte[] binary, int keptBytes) {
    int end = Math.min(keptBytes, binary.length);
    while (end < binary.length && continuesCharacter(binary[end])) {
      end++;
    }
    return Arrays.copyOf(binary, end);
  }

  /** Ends with the first character after those kept whose last byte can be raised. */
  private static byte[] upper(byte[] binary, int keptBytes) {
    // parquet-java may find no shorter bound for such a start, and then stores this one as it is.
    if (startsAtALimit(binary)) {
      return binary;
    }
    for (int last = keptBytes; last < binary.length - 1; last++) {
      int value = binary[last] & 0xFF;
      if (value != 0x7F && value < 0xBF && !continuesCharacter(binary[last + 1])) {
        byte[] bound = Arrays.copyOf(binary, last + 1);
        bound[last]++;
        return bound;
      }
    }
    return binary;
  }

  /** Whether the first character may be the highest of its length, or the first byte is. */
  private static boolean startsAtALimit(byte[] binary) {
    int last = 0;
    while (last < 3 && last + 1 < binary.length && continuesCharacter(binary[last + 1])) {
      last++;
    }
    return binary.length > 0
        && (binary[0] == (byte) 0xFF
            || binary[0] == 0x7F
            || (last > 0 && binary[last] == (byte) 0xBF));
  }

  private static boolean continuesCharacter(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
