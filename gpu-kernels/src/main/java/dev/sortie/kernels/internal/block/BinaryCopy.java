package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Memory;

/** The loops that move scattered binaries between columns, blocks and rows. */
final class BinaryCopy {
  /** May be written past the last binary. */
  static final int EXCESS_BYTES = 16;

  /** Past this length, a call to the JVM's copy pays for itself. */
  private static final int INLINE_BYTES = 128;

  /** Up to here, taking as many steps for each binary beats a branch that cannot be predicted. */
  private static final int UNIFORM_BYTES = 64;

  /** Binaries whose cache misses overlap. */
  private static final int AHEAD = 32;

  /** Written only so that the compiler keeps the reads of {@link #touch}. */
  @SuppressWarnings("UnusedVariable")
  private static int touched;

  private BinaryCopy() {}

  /**
   * Java cannot prefetch, but reads that depend on nothing, in a loop with no branch, do as well.
   */
  private static void touch(long binary, int[] starts, long[] lengths, int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      long start = binary + starts[i];
      sum += Memory.getByte(start) + Memory.getByte(start + lengths[i]);
    }
    if (sum == Integer.MIN_VALUE) {
      touched = sum;
    }
  }

  static void gather(long binary, int[] starts, long[] lengths, int count, byte[] block, int at) {
    for (int from = 0; from < count; from += AHEAD) {
      int to = Math.min(count, from + AHEAD);
      touch(binary, starts, lengths, from, to);
      for (int i = from; i < to; i++) {
        copy(binary + starts[i], (int) lengths[i], block, at);
        at += (int) lengths[i];
      }
    }
  }

  private static void copy(long from, int length, byte[] block, int at) {
    if (length > INLINE_BYTES) {
      Memory.copy(from, block, at, length);
      return;
    }
    int done = 0;
    do {
      Memory.putLong(block, at + done, Memory.getLong(from + done));
      Memory.putLong(block, at + done + 8, Memory.getLong(from + done + 8));
      done += 16;
    } while (done < length);
  }

  /**
   * Copies a binary of at least one byte, and fills it up with zeros to whole words.
   *
   * @param longest of its column
   */
  static void padded(byte[] in, int from, int length, int longest, byte[] out, int to) {
    int last = (length - 1) & -8;
    if (longest <= UNIFORM_BYTES) {
      // The spare steps repeat the last word.
      for (int step = 0; step < longest - 8; step += 8) {
        int at = Math.min(step, last);
        Memory.putLong(out, to + at, Memory.getLong(in, from + at));
      }
    } else if (last <= INLINE_BYTES) {
      for (int at = 0; at < last; at += 8) {
        Memory.putLong(out, to + at, Memory.getLong(in, from + at));
      }
    } else {
      System.arraycopy(in, from, out, to, last);
    }
    Memory.putLong(out, to + last, Memory.getLong(in, from + last) & WordCode.lastWordMask(length));
  }

  /** The same from native memory. The JIT fences each access of a loop that may read either. */
  static void padded(long from, int length, int longest, byte[] out, int to) {
    int last = (length - 1) & -8;
    if (longest <= UNIFORM_BYTES) {
      for (int step = 0; step < longest - 8; step += 8) {
        int at = Math.min(step, last);
        Memory.putLong(out, to + at, Memory.getLong(from + at));
      }
    } else if (last <= INLINE_BYTES) {
      for (int at = 0; at < last; at += 8) {
        Memory.putLong(out, to + at, Memory.getLong(from + at));
      }
    } else {
      Memory.copy(from, out, to, last);
    }
    Memory.putLong(out, to + last, Memory.getLong(from + last) & WordCode.lastWordMask(length));
  }

  /** Writes codes and literals, and returns where the literals end. */
  static int code(
      WordCode code,
      long binary,
      int[] starts,
      long[] lengths,
      int count,
      byte[] block,
      int codes,
      int literals) {
    long[] symbols = code.symbols;
    byte[] slots = code.slots;
    for (int i = 0; i < count; i++) {
      if (i % AHEAD == 0) {
        touch(binary, starts, lengths, i, Math.min(count, i + AHEAD));
      }
      long from = binary + starts[i];
      // No branch depends on whether a word is a symbol.
      for (int left = (int) lengths[i]; left > 0; left -= 8, from += 8) {
        int own = Math.min(left, 8);
        long word = Memory.getLong(from) & WordCode.lastWordMask(own);
        int symbol = Memory.getByte(slots, WordCode.slot(word)) & 0xFF;
        long difference = symbols[symbol] ^ word;
        int missed = (int) ((difference | -difference) >> 63);
        Memory.putByte(block, codes++, (byte) (symbol | missed));
        Memory.putLong(block, literals, word);
        literals += own & missed;
      }
    }
    return literals;
  }
}
