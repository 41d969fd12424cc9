package dev.sortie.internal.transport;

import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Packs text that uses few different bytes, such as hashes, UUIDs and digits, into fewer bits each.
 * LZ4 finds no repeats there.
 *
 * <pre>
 * | letters: 1 | each letter: 1 | for every 8 bytes, their indices, lowest first | the last 0 to 7 bytes |
 * </pre>
 */
final class SmallAlphabet {
  private static final int MAX_LETTERS = 32;

  /** Sets the sign of whatever it is packed into, so that one test after the loop finds it. */
  private static final int FOREIGN = -1;

  private final byte[] letters;
  private final int bits;

  /** For each of a word's first four bytes, a table of indices that are shifted to its place. */
  private final int[] indices = new int[4 * 256];

  private SmallAlphabet(byte[] letters) {
    this.letters = letters;
    bits = bitsFor(letters.length);
    Arrays.fill(indices, FOREIGN);
    for (int i = 0; i < letters.length; i++) {
      for (int place = 0; place < 4; place++) {
        indices[256 * place + (letters[i] & 0xFF)] = i << (bits * place);
      }
    }
  }

  private static int bitsFor(int letters) {
    return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(letters - 1));
  }

  /** Returns null if the text, of at least one byte, has too many different ones. */
  static @Nullable SmallAlphabet of(byte[] text, int from, int to) {
    boolean[] seen = new boolean[256];
    byte[] letters = new byte[MAX_LETTERS];
    int count = 0;
    for (int i = from; i < to; i++) {
      if (!seen[text[i] & 0xFF]) {
        if (count == MAX_LETTERS) {
          return null;
        }
        seen[text[i] & 0xFF] = true;
        letters[count++] = text[i];
      }
    }
    return new SmallAlphabet(Arrays.copyOf(letters, count));
  }

  int packedBytes(int length) {
    return 1 + letters.length + length / 8 * bits + length % 8;
  }

  /** Writes {@link #packedBytes} and up to 8 more, and returns whether every byte was a letter. */
  boolean pack(byte[] text, int from, int to, byte[] out, int start) {
    Objects.checkFromIndexSize(start, packedBytes(to - from) + Long.BYTES, out.length);
    out[start] = (byte) letters.length;
    System.arraycopy(letters, 0, out, start + 1, letters.length);
    int at = start + 1 + letters.length;
    int[] index = indices;
    int step = bits;
    long all = 0;
    for (; from + 8 <= to; from += 8, at += step) {
      long packed = packFour(index, text, from) | packFour(index, text, from + 4) << (4 * step);
      all |= packed;
      Platform.putLong(out, Platform.BYTE_ARRAY_OFFSET + (long) at, packed);
    }
    System.arraycopy(text, from, out, at, to - from);
    return all >= 0;
  }

  /** Negative if a byte is no letter. */
  private static long packFour(int[] indices, byte[] text, int at) {
    return index(indices, 0, text, at)
        | index(indices, 1, text, at)
        | index(indices, 2, text, at)
        | index(indices, 3, text, at);
  }

  private static int index(int[] indices, int place, byte[] text, int at) {
    long letter = Platform.getByte(text, Platform.BYTE_ARRAY_OFFSET + (long) at + place) & 0xFF;
    return Platform.getInt(indices, Platform.INT_ARRAY_OFFSET + 4 * (256L * place + letter));
  }

  /** The packed bytes must have 8 readable ones after them. */
  static void unpack(byte[] packed, int at, byte[] text, int from, int to) {
    Objects.checkFromToIndex(from, to, text.length);
    int count = packed[at++];
    int step = bitsFor(count);
    // Two letters are looked up at once.
    char[] pairs = new char[1 << (2 * step)];
    for (int second = 0; second < count; second++) {
      for (int first = 0; first < count; first++) {
        pairs[second << step | first] =
            (char) (packed[at + second] << 8 | (packed[at + first] & 0xFF));
      }
    }
    at += count;
    int pairBits = 2 * step;
    for (; from + 8 <= to; from += 8, at += step) {
      long indices = Platform.getLong(packed, Platform.BYTE_ARRAY_OFFSET + (long) at);
      long word = 0;
      for (int i = 0; i < 4; i++, indices >>>= pairBits) {
        word |= (long) pairs[(int) indices & (pairs.length - 1)] << (16 * i);
      }
      Platform.putLong(text, Platform.BYTE_ARRAY_OFFSET + (long) from, word);
    }
    System.arraycopy(packed, at, text, from, to - from);
  }
}
