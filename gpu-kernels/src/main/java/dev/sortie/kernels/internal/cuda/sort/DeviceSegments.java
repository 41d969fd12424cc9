package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** Ranges of rows: given by a list on the device, else by offsets there, else by one length. */
record DeviceSegments(long list, long offsets, int length, int count) {
  static final int RANGE_BYTES = 8;

  static DeviceSegments listed(long list, int count) {
    return new DeviceSegments(list, 0, 0, count);
  }

  static DeviceSegments between(long offsets, int count) {
    return new DeviceSegments(0, offsets, 0, count);
  }

  static DeviceSegments ofLength(int length, int count) {
    return new DeviceSegments(0, 0, length, count);
  }

  KernelStruct slots() {
    return KernelStruct.of(list, offsets, length, count);
  }
}
