package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;
import java.util.Arrays;

/** Extends big-endian integers to a fixed length. */
final class WideDecimalValues implements PageValues {
  private final ByteList plain = new ByteList();
  private final int width;
  private int minAt;
  private int maxAt;

  WideDecimalValues(int width) {
    this.width = width;
  }

  @Override
  public void add(long base, long[] slots, int from, int to, long binaryBytes) {
    byte[] bytes = plain.reserve((long) width * (to - from));
    for (int i = from; i < to; i++) {
      long value = base + (slots[i] >>> Integer.SIZE);
      int length = (int) slots[i];
      if (length < 1 || length > width) {
        throw new IllegalArgumentException("A row holds a decimal beyond its type's precision");
      }
      int at = plain.size;
      long sign = Memory.getByte(value) >> 7;
      Memory.putLong(bytes, at, sign);
      Memory.putLong(bytes, at + 8, sign);
      Memory.putLong(bytes, at + width - length, Memory.getLong(value));
      Memory.putLong(bytes, at + width - length + 8, Memory.getLong(value + 8));
      plain.size += width;
      if (compare(bytes, at, minAt) < 0) {
        minAt = at;
      } else if (compare(bytes, at, maxAt) > 0) {
        maxAt = at;
      }
    }
  }

  private int compare(byte[] bytes, int a, int b) {
    return bytes[a] != bytes[b] ? bytes[a] - bytes[b] : Binaries.compare(bytes, a, width, b, width);
  }

  @Override
  public FinishedValues finish(PageScratch scratch) {
    return new FinishedValues(plain, false, bound(minAt), bound(maxAt));
  }

  private byte[] bound(int at) {
    return plain.size == 0 ? NO_BOUND : Arrays.copyOfRange(plain.array, at, at + width);
  }

  @Override
  public void clear() {
    plain.size = 0;
    minAt = 0;
    maxAt = 0;
  }

  @Override
  public long heldBytes() {
    return plain.array.length;
  }
}
