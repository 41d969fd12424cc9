package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.order.KeyColumn;

/** Numbers on the device, and the transform that orders their bits: see KeyOrder in common.cuh. */
public record DeviceKeys(long address, int width, long flip, long infinity) {

  public static DeviceKeys of(long address, int width, KeyColumn.Kind kind, boolean descending) {
    long sign = kind == KeyColumn.Kind.SIGNED ? 1L << (Byte.SIZE * width - 1) : 0;
    long infinity =
        width == Float.BYTES
            ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
            : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
    return new DeviceKeys(
        address, width, descending ? ~sign : sign, kind == KeyColumn.Kind.FLOAT ? infinity : 0);
  }

  /** Unsigned and ascending. */
  public static DeviceKeys words(long address, int width) {
    return new DeviceKeys(address, width, 0, 0);
  }

  public DeviceKeys at(long otherAddress) {
    return new DeviceKeys(otherAddress, width, flip, infinity);
  }

  public int bits() {
    return Byte.SIZE * width;
  }

  public KernelStruct slots() {
    return KernelStruct.of(address, width, flip, infinity);
  }
}
