package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;
import java.util.Arrays;

/**
 * Finds the least and the greatest of the plain binaries in one array, which ends in padding. Most
 * binaries start as both of those do, and their next 8 bytes, their <i>key</i>, put them in
 * between.
 */
final class BinaryOrder {
  private static final int NONE = -1;

  private int minAt = NONE;
  private int maxAt = NONE;

  /** How many of their first bytes the least and the greatest share. */
  private int stemBytes;

  private long minKey = Long.MAX_VALUE;
  private long maxKey = Long.MIN_VALUE;

  /** Meets the binary whose length lies at this place. */
  void meet(byte[] binaries, int at) {
    int length = Memory.getInt(binaries, at);
    if (stemBytes == 0 || hasStem(binaries, at, length)) {
      long key = key(binaries, at, length);
      if (key > minKey && key < maxKey) {
        return;
      }
    }
    compareWhole(binaries, at, length);
  }

  private boolean hasStem(byte[] binaries, int at, int length) {
    return length >= stemBytes
        && Binaries.sharedBytes(binaries, at + 4, minAt + 4, stemBytes) == stemBytes;
  }

  private long key(byte[] binaries, int at, int length) {
    long mask = Binaries.firstBytes(Math.min(length - stemBytes, 16));
    return Long.reverseBytes(Memory.getLong(binaries, at + 4 + stemBytes) & mask) ^ Long.MIN_VALUE;
  }

  private void compareWhole(byte[] binaries, int at, int length) {
    if (minAt == NONE) {
      minAt = at;
      maxAt = at;
    } else if (Binaries.compare(binaries, at + 4, length, maxAt + 4, Memory.getInt(binaries, maxAt))
        > 0) {
      maxAt = at;
    } else if (Binaries.compare(binaries, at + 4, length, minAt + 4, Memory.getInt(binaries, minAt))
        < 0) {
      minAt = at;
    } else {
      return;
    }
    int minLength = Memory.getInt(binaries, minAt);
    int maxLength = Memory.getInt(binaries, maxAt);
    stemBytes =
        Binaries.sharedBytes(binaries, minAt + 4, maxAt + 4, Math.min(minLength, maxLength));
    minKey = key(binaries, minAt, minLength);
    maxKey = key(binaries, maxAt, maxLength);
  }

  PageValues.FinishedValues bounding(ByteList values, boolean usesDictionary, byte[] binaries) {
    byte[] min = copy(binaries, minAt);
    return new PageValues.FinishedValues(
        values, usesDictionary, min, maxAt == minAt ? min : copy(binaries, maxAt));
  }

  private static byte[] copy(byte[] binaries, int at) {
    return at == NONE
        ? PageValues.NO_BOUND
        : Arrays.copyOfRange(binaries, at + 4, at + 4 + Memory.getInt(binaries, at));
  }
}
