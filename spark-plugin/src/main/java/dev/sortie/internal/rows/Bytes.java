package dev.sortie.internal.rows;

import org.apache.spark.unsafe.Platform;

/** Copies of short values, for which the JVM's own copy costs more to call than to run. */
final class Bytes {
  private static final int SHORT = 96;

  private Bytes() {}

  /** May read and write up to 7 bytes too many. */
  static void copyWithExcess(byte[] base, long from, long to, int length) {
    if (length > SHORT) {
      Platform.copyMemory(base, from, null, to, length);
      return;
    }
    for (long at = 0; at < length; at += 8) {
      Platform.putLong(null, to + at, Platform.getLong(base, from + at));
    }
  }

  /** The same, from an earlier native address. */
  static void copyWithExcess(long from, long to, int length) {
    if (length > SHORT) {
      Platform.copyMemory(null, from, null, to, length);
      return;
    }
    for (long at = 0; at < length; at += 8) {
      Platform.putLong(null, to + at, Platform.getLong(null, from + at));
    }
  }

  /** Fills the last word up with zeros, as a row must. May read up to 7 bytes too many. */
  static void copyPadded(long from, byte[] base, long to, int length) {
    long whole = length & -8;
    if (length > SHORT) {
      Platform.copyMemory(null, from, base, to, whole);
    } else {
      for (long at = 0; at < whole; at += 8) {
        Platform.putLong(base, to + at, Platform.getLong(null, from + at));
      }
    }
    if (whole != length) {
      long tail = Platform.getLong(null, from + whole) & ((1L << (8 * (length & 7))) - 1);
      Platform.putLong(base, to + whole, tail);
    }
  }
}
