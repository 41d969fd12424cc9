package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;

/** Remembers the ids of a few short binaries, such as flags and codes, each whole in two words. */
final class ShortBinaries {
  static final int FEW = 32;
  static final int LONGEST = 15;

  private static final int PLACE_BITS = 7;
  private static final int PLACES = 1 << PLACE_BITS;
  static final int BYTES = 3 * Long.BYTES * PLACES;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** For each place, a binary's two words and its id. An empty place matches no binary. */
  private final long[] places = new long[3 * PLACES];

  /** Negative if it is not remembered. The binary is not longer than {@link #LONGEST}. */
  int idOf(long binary, int length) {
    long low = lowWord(binary, length);
    long high = highWord(binary, length);
    int at = place(low, high);
    return ((places[at] ^ low) | (places[at + 1] ^ high)) == 0 ? (int) places[at + 2] : -1;
  }

  /** Does nothing for a long binary. */
  void remember(long binary, int length, int id) {
    if (length <= LONGEST) {
      long low = lowWord(binary, length);
      long high = highWord(binary, length);
      int at = place(low, high);
      places[at] = low;
      places[at + 1] = high;
      places[at + 2] = id;
    }
  }

  private static long lowWord(long binary, int length) {
    return Memory.getLong(binary) & Binaries.firstBytes(length);
  }

  /** Its last byte is the length plus one. */
  private static long highWord(long binary, int length) {
    return (Memory.getLong(binary + 8) & Binaries.firstBytes(length - 8)) | ((length + 1L) << 56);
  }

  private static int place(long low, long high) {
    long mixed = (low + Long.rotateLeft(high, 21)) * MULTIPLIER;
    return 3 * (int) (mixed >>> (Long.SIZE - PLACE_BITS));
  }
}
