package dev.sortie.kernels.internal.cuda;

import dev.sortie.kernels.internal.KeyColumn;

/** Numbers on the device, and the transform that orders their bits: see KeyOrder in common.cuh. */
record DeviceKeys(long address, int width, long flip, long infinity) {

  static DeviceKeys of(long address, int width, KeyColumn.Kind kind, boolean descending) {
    long sign = kind == KeyColumn.Kind.SIGNED ? 1L << (Byte.SIZE * width - 1) : 0;
    long infinity =
        width == Float.BYTES
            ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
            : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
    return new DeviceKeys(
        address, width, descending ? ~sign : sign, kind == KeyColumn.Kind.FLOAT ? infinity : 0);
  }

  /** Unsigned and ascending. */
  static DeviceKeys words(long address, int width) {
    return new DeviceKeys(address, width, 0, 0);
  }

  DeviceKeys at(long otherAddress) {
    return new DeviceKeys(otherAddress, width, flip, infinity);
  }

  int bits() {
    return Byte.SIZE * width;
  }

  Slots slots() {
    return Slots.of(address, width, flip, infinity);
  }
}
