package dev.sortie.internal.vectors;

import dev.sortie.arrow.internal.batch.Batch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Copies of short values, for which the JVM's own copy costs more to call than to run. */
public final class SmallCopies {
  private static final int SHORT = 96;

  private SmallCopies() {}

  /** May read and write up to {@link Batch#EXCESS_BYTES} too many, which saves most branches. */
  public static void copyWithExcess(byte[] base, long from, long to, int length) {
    if (length > SHORT) {
      Platform.copyMemory(base, from, null, to, length);
      return;
    }
    long at = 0;
    do {
      Platform.putLong(null, to + at, Platform.getLong(base, from + at));
      Platform.putLong(null, to + at + 8, Platform.getLong(base, from + at + 8));
      Platform.putLong(null, to + at + 16, Platform.getLong(base, from + at + 16));
      Platform.putLong(null, to + at + 24, Platform.getLong(base, from + at + 24));
      at += Batch.EXCESS_BYTES;
    } while (at < length);
  }

  /** Reads nothing outside the value's array, but may write as {@link #copyWithExcess} does. */
  static void copy(@Nullable Object base, long from, long to, int length) {
    if (base instanceof byte[] bytes
        && from + length + Batch.EXCESS_BYTES <= Platform.BYTE_ARRAY_OFFSET + (long) bytes.length) {
      copyWithExcess(bytes, from, to, length);
    } else {
      Platform.copyMemory(base, from, null, to, length);
    }
  }
}
