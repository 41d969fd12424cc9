package dev.sortie.kernels.internal.cuda;

/**
 * What to sort, and by which of the keys' ordered bits.
 *
 * @param values 0 for no values or, if they have a width, for each row's position
 */
record SortJob(DeviceKeys keys, long values, int valueWidth, int rows, int beginBit, int endBit) {

  /** A job whose values are the rows' positions. */
  static SortJob ofPositions(DeviceKeys keys, int rows, int beginBit, int endBit) {
    return new SortJob(keys, 0, Integer.BYTES, rows, beginBit, endBit);
  }

  Pairs input() {
    return new Pairs(keys.address(), values);
  }

  Pairs takeSpare(DeviceWork work) {
    return Pairs.take(work, rows, keys.width(), valueWidth);
  }

  long keyMask() {
    return endBit == beginBit ? 0 : -1L >>> (Long.SIZE - (endBit - beginBit)) << beginBit;
  }

  /** Copies rows as they are. */
  void copy(DeviceWork work, Pairs from, Pairs to) {
    if (from.keys() != to.keys()) {
      work.stream().copy(from.keys(), to.keys(), (long) keys.width() * rows);
    }
    if (valueWidth != 0 && from.values() == 0) {
      work.countUp(to.values(), rows);
    } else if (valueWidth != 0 && from.values() != to.values()) {
      work.stream().copy(from.values(), to.values(), (long) valueWidth * rows);
    }
  }
}
