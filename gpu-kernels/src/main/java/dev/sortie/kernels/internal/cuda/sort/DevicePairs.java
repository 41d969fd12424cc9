package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;

/** The device addresses of keys and of their values. */
public record DevicePairs(long keys, long values) {

  static DevicePairs take(DeviceWork work, int rows, int keyWidth, int valueWidth) {
    return new DevicePairs(work.take((long) keyWidth * rows), work.take((long) valueWidth * rows));
  }

  /** As an output that drops the keys. */
  DevicePairs valuesAlone() {
    return new DevicePairs(0, values);
  }
}
