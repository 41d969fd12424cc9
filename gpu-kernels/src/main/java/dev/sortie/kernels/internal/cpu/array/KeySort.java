package dev.sortie.kernels.internal.cpu.array;

import dev.sortie.kernels.internal.array.Cores;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.cpu.sort.Words;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sorts keys that have no values as words of their own, which spares the gather. */
final class KeySort {
  private KeySort() {}

  /** False if a key's ordered bits do not tell its own, as with -0.0 and most NaNs. */
  static boolean suits(KeyArray keys, int count) {
    if (keys.kind() != Kind.FLOAT) {
      return true;
    }
    long flip = keys.ordered(0);
    long mask = Words.lowBits(8 * keys.width());
    AtomicBoolean suits = new AtomicBoolean(true);
    Cores.forRanges(
        count,
        (first, end) -> {
          for (int i = first; i < end; i++) {
            long bits = CpuElements.get(keys.address(), keys.width(), i);
            if (keys.ordered(bits) != ((fold(bits, keys.width()) ^ flip) & mask)) {
              suits.set(false);
              return;
            }
          }
        });
    return suits.get();
  }

  static void sort(
      KeyArray keys, int count, int beginBit, int endBit, long out, ScratchAllocator workspace) {
    int width = keys.width();
    long from = keys.address();
    long words = width == 8 ? out : workspace.take(8L * count);
    long flip = keys.ordered(0);
    boolean floating = keys.kind() == Kind.FLOAT;
    Cores.forRanges(
        count,
        (first, end) -> {
          for (int i = first; i < end; i++) {
            long bits = CpuElements.get(from, width, i);
            Words.put(words, i, (floating ? fold(bits, width) : bits) ^ flip);
          }
        });
    SharedRadixSort.sort(words, workspace.take(8L * count), count, beginBit, endBit);
    Cores.forRanges(
        count,
        (first, end) -> {
          for (int i = first; i < end; i++) {
            long bits = Words.get(words, i) ^ flip;
            CpuElements.put(out, width, i, floating ? fold(bits, width) : bits);
          }
        });
  }

  /** Inverts the magnitude of a negative float, and is its own inverse. */
  private static long fold(long bits, int width) {
    int unused = 64 - 8 * width;
    return bits ^ (bits << unused >> 63 >>> (unused + 1));
  }
}
