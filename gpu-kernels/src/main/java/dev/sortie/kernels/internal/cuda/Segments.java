package dev.sortie.kernels.internal.cuda;

/** Ranges of rows: given by a list on the device, else by offsets there, else by one length. */
record Segments(long list, long offsets, int length, int count) {
  static final int RANGE_BYTES = 8;

  static Segments listed(long list, int count) {
    return new Segments(list, 0, 0, count);
  }

  Slots slots() {
    return Slots.of(list, offsets, length, count);
  }
}
