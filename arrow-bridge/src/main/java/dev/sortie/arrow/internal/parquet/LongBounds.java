package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.parquet.PageSummary;
import java.util.Arrays;

/**
 * Shortens the bounds of long texts, which would otherwise take as much memory as their page. What
 * is left is still a bound, starts as it did, and is UTF-8 if it was.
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

  private static byte[] lower(byte[] text, int keptBytes) {
    int end = Math.min(keptBytes, text.length);
    while (end < text.length && continuesCharacter(text[end])) {
      end++;
    }
    return Arrays.copyOf(text, end);
  }

  /** Ends with the first character after those kept whose last byte can be raised. */
  private static byte[] upper(byte[] text, int keptBytes) {
    // parquet-java may find no shorter bound for such a start, and then stores this one as it is.
    if (startsAtALimit(text)) {
      return text;
    }
    for (int last = keptBytes; last < text.length - 1; last++) {
      int value = text[last] & 0xFF;
      if (value != 0x7F && value < 0xBF && !continuesCharacter(text[last + 1])) {
        byte[] bound = Arrays.copyOf(text, last + 1);
        bound[last]++;
        return bound;
      }
    }
    return text;
  }

  /** Whether the first character may be the highest of its length, or the first byte is. */
  private static boolean startsAtALimit(byte[] text) {
    int last = 0;
    while (last < 3 && last + 1 < text.length && continuesCharacter(text[last + 1])) {
      last++;
    }
    return text.length > 0
        && (text[0] == (byte) 0xFF || text[0] == 0x7F || (last > 0 && text[last] == (byte) 0xBF));
  }

  private static boolean continuesCharacter(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
