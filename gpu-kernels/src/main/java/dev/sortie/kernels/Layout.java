package dev.sortie.kernels;

import static dev.sortie.kernels.Arguments.require;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Where the elements of an n-dimensional array lie in a buffer. */
public final class Layout {
  private static final long MAX_STRIDE = 1L << 32;

  private final int[] shape;
  private final long[] strides;
  private final long offset;

  private Layout(int[] shape, long[] strides, long offset) {
    this.shape = shape;
    this.strides = strides;
    this.offset = offset;
  }

  /** Row-major and without gaps, from the buffer's start. */
  public static Layout of(int... shape) {
    String text = Arrays.toString(shape);
    require(shape.length > 0, "shape must have a dimension");
    require(Arrays.stream(shape).allMatch(size -> size >= 0), "shape %s is negative", text);
    long[] strides = new long[shape.length];
    long count = 1;
    for (int i = shape.length - 1; i >= 0; i--) {
      strides[i] = count;
      count = Math.min(count * shape[i], Integer.MAX_VALUE);
    }
    require(
        count <= Sorter.MAX_ELEMENTS,
        "shape %s has more elements than the most in one call, %s",
        text,
        Sorter.MAX_ELEMENTS);
    return new Layout(shape.clone(), strides, 0);
  }

  /**
   * The same shape, with the element at (i, j, ...) in {@code offset + i * strides[0] + j *
   * strides[1] + ...}. A stride may be zero or negative.
   */
  public Layout strided(long offset, long... strides) {
    require(offset >= 0, "offset must not be negative, but is %s", offset);
    require(
        strides.length == shape.length,
        "strides must have %s elements, but has %s",
        shape.length,
        strides.length);
    require(
        Arrays.stream(strides).allMatch(stride -> stride >= -MAX_STRIDE && stride <= MAX_STRIDE),
        "strides must be from -2^32 to 2^32");
    return new Layout(shape, strides.clone(), offset);
  }

  int rank() {
    return shape.length;
  }

  int size(int dimension) {
    return shape[dimension];
  }

  /** The product of the sizes from one dimension on. */
  int countFrom(int dimension) {
    return Arrays.stream(shape, dimension, shape.length).reduce(1, (a, b) -> a * b);
  }

  void requireWithin(Buffer<?> buffer, String name) {
    if (countFrom(0) == 0) {
      return;
    }
    long below = 0;
    long above = 0;
    for (int i = 0; i < shape.length; i++) {
      below += Math.max(0, -strides[i] * (shape[i] - 1));
      above += Math.max(0, strides[i] * (shape[i] - 1));
    }
    require(
        offset >= below && offset < buffer.length() - above,
        "layout reaches from element %s to %s, but %s has %s",
        offset - below,
        offset + above,
        name,
        buffer.length());
  }

  Layout withLast(int axis) {
    return select(
        IntStream.concat(IntStream.range(0, rank()).filter(i -> i != axis), IntStream.of(axis)));
  }

  /** The address of the elements in row-major order, which are copied unless they lie so. */
  long packed(Call call, long buffer, int width) {
    if (isPacked()) {
      return buffer + offset * width;
    }
    long copy = call.take((long) countFrom(0) * width);
    pack(call, buffer, width, copy);
    return copy;
  }

  /** Copies two elements or more in row-major order. */
  void pack(Call call, long buffer, int width, long to) {
    Layout live = select(IntStream.range(0, rank()).filter(i -> shape[i] > 1));
    call.primitives.copyStrided(buffer + offset * width, width, live.shape, live.strides, to, call);
  }

  boolean isPacked() {
    long[] rowMajor = of(shape).strides;
    return IntStream.range(0, rank()).allMatch(i -> shape[i] == 1 || strides[i] == rowMajor[i]);
  }

  private Layout select(IntStream dimensions) {
    int[] chosen = dimensions.toArray();
    return new Layout(
        Arrays.stream(chosen).map(i -> shape[i]).toArray(),
        Arrays.stream(chosen).mapToLong(i -> strides[i]).toArray(),
        offset);
  }
}
