package dev.sortie.kernels.internal.cpu.array;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.array.Cores;
import dev.sortie.kernels.internal.cpu.sort.CpuRadixSort;
import dev.sortie.kernels.internal.cpu.sort.Words;
import java.util.Arrays;

/**
 * A stable sort of unsigned 64-bit words on all cores. They split the words by their top varying
 * bits together, until the buckets are small enough to be dealt out to {@link CpuRadixSort}s.
 *
 * @param low the lowest bit that counts
 * @param mostAlone the most words that one core is given
 */
record SharedRadixSort(int low, int mostAlone) {
  private static final int SPLIT_BITS = 10;
  private static final int TASKS_A_CORE = 4;

  /** Sorts by the bits from {@code low} up to {@code high}, with as many spare words to work in. */
  static void sort(long words, long spare, int count, int low, int high) {
    if (Cores.share(count)) {
      int mostAlone = Math.max(Cores.TASK_ROWS, count / (2 * Cores.count()));
      new SharedRadixSort(low, mostAlone).split(words, spare, words, count, high);
    } else {
      new CpuRadixSort().sort(words, spare, count, low, high);
    }
  }

  /** Leaves the result in {@code target}, which is either of the two arrays. */
  private void split(long words, long spare, long target, int count, int high) {
    int tasks = Math.min(TASKS_A_CORE * Cores.count(), 1 + count / Cores.TASK_ROWS);
    int[] slices = Slices.even(0, count, tasks);
    int liveHigh =
        Words.bitLength(varying(words, slices) & Words.lowBits(high) & ~Words.lowBits(low));
    int shift = Math.max(low, liveHigh - SPLIT_BITS);
    int[] starts = scatter(words, spare, slices, shift, 1 << Math.max(0, liveHigh - shift));

    // A task takes the buckets that start in its slice.
    Cores.forEach(
        tasks,
        task -> {
          CpuRadixSort sort = new CpuRadixSort();
          for (int bucket = 0; bucket + 1 < starts.length; bucket++) {
            if (starts[bucket] >= slices[task] && starts[bucket] < slices[task + 1]) {
              long at = 8L * starts[bucket];
              finish(
                  sort,
                  spare + at,
                  words + at,
                  target + at,
                  starts[bucket + 1] - starts[bucket],
                  shift);
            }
          }
        });
  }

  private void finish(CpuRadixSort sort, long words, long spare, long target, int count, int high) {
    if (count > mostAlone && high > low) {
      split(words, spare, target, count, high);
      return;
    }
    if (high > low) {
      sort.sort(words, spare, count, low, high);
    }
    if (words != target) {
      Memory.copy(words, target, 8L * count);
    }
  }

  private static long varying(long words, int[] slices) {
    long first = Words.get(words, 0);
    long[] found = new long[slices.length - 1];
    Cores.forEach(
        found.length,
        slice -> {
          long bits = 0;
          for (int i = slices[slice], end = slices[slice + 1]; i < end; i++) {
            bits |= Words.get(words, i) ^ first;
          }
          found[slice] = bits;
        });
    return Arrays.stream(found).reduce(0, (a, b) -> a | b);
  }

  /** Returns where each value of the digit starts, and the end. */
  private static int[] scatter(long from, long to, int[] slices, int shift, int values) {
    int[][] places = new int[slices.length - 1][];
    Cores.forEach(
        places.length,
        slice -> {
          int[] counts = new int[values];
          for (int i = slices[slice], end = slices[slice + 1]; i < end; i++) {
            counts[(int) (Words.get(from, i) >>> shift) & (values - 1)]++;
          }
          places[slice] = counts;
        });
    int[] starts = Slices.countsToPlaces(places, values, 0);
    Cores.forEach(
        places.length,
        slice -> {
          int[] next = places[slice];
          for (int i = slices[slice], end = slices[slice + 1]; i < end; i++) {
            long word = Words.get(from, i);
            Words.put(to, next[(int) (word >>> shift) & (values - 1)]++, word);
          }
        });
    return starts;
  }
}
