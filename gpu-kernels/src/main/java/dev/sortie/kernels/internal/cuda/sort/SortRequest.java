package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import java.util.stream.IntStream;

/**
 * What to sort, and by which of the keys' ordered bits.
 *
 * @param values 0 for no values or, if they have a width, for each row's position
 */
public record SortRequest(
    DeviceKeys keys, long values, int valueWidth, int rows, int beginBit, int endBit) {

  /** A job whose values are the rows' positions. */
  public static SortRequest ofPositions(DeviceKeys keys, int rows, int beginBit, int endBit) {
    return new SortRequest(keys, 0, Integer.BYTES, rows, beginBit, endBit);
  }

  public DevicePairs input() {
    return new DevicePairs(keys.address(), values);
  }

  public DevicePairs takeSpare(DeviceWork work) {
    return DevicePairs.take(work, rows, keys.width(), valueWidth);
  }

  long keyMask() {
    return endBit == beginBit ? 0 : -1L >>> (Long.SIZE - (endBit - beginBit)) << beginBit;
  }

  /** The same rows, elsewhere. */
  SortRequest at(DevicePairs place) {
    return new SortRequest(
        keys.at(place.keys()), place.values(), valueWidth, rows, beginBit, endBit);
  }

  SortRequest byBits(int begin, int end) {
    return new SortRequest(keys, values, valueWidth, rows, begin, end);
  }

  int digits(int digitBits) {
    return DeviceWork.divideUp(endBit - beginBit, digitBits);
  }

  /** The digits that have one of these ordered bits, lowest first. */
  int[] liveDigits(int digitBits, long varying) {
    long bits = (varying & keyMask()) >>> beginBit;
    return IntStream.range(0, digits(digitBits))
        .filter(digit -> ((bits >>> (digit * digitBits)) & ((1L << digitBits) - 1)) != 0)
        .toArray();
  }

  /** As MaskedKeys in common.cuh. */
  KernelStruct maskedKeys() {
    return keys.slots().add(keyMask());
  }

  /** The first members of RadixPass::Args, for a pass that leaves the keys as they are. */
  KernelStruct moving(DevicePairs from, DevicePairs to, long listedDigits) {
    return keys.at(from.keys())
        .slots()
        .add(0, 0, from.values(), to.keys(), keys.width(), 0, to.values(), listedDigits);
  }

  /** Copies rows as they are. */
  void copy(DeviceWork work, DevicePairs from, DevicePairs to) {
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
