package dev.sortie.kernels.internal.cpu.array;

/** The arithmetic of a counting pass that several cores make, each over a slice of the rows. */
final class Slices {
  private Slices() {}

  /** Where each slice starts, and the end. */
  static int[] even(int from, int to, int count) {
    int[] starts = new int[count + 1];
    for (int i = 0; i <= count; i++) {
      starts[i] = from + (int) ((long) (to - from) * i / count);
    }
    return starts;
  }

  /**
   * Turns each slice's count for each part into the place of its first such row. Returns where each
   * part starts, and the end.
   */
  static int[] countsToPlaces(int[][] counts, int parts, int from) {
    int[] starts = new int[parts + 1];
    starts[0] = from;
    for (int part = 0; part < parts; part++) {
      int place = starts[part];
      for (int[] slice : counts) {
        int count = slice[part];
        slice[part] = place;
        place += count;
      }
      starts[part + 1] = place;
    }
    return starts;
  }
}
