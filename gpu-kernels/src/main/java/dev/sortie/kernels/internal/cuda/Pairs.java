package dev.sortie.kernels.internal.cuda;

/** The device addresses of keys and of their values. */
record Pairs(long keys, long values) {

  static Pairs take(DeviceWork work, int rows, int keyWidth, int valueWidth) {
    return new Pairs(work.take((long) keyWidth * rows), work.take((long) valueWidth * rows));
  }
}
