package dev.sortie.kernels;

import static dev.sortie.kernels.Arguments.require;

import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers in a Java array, or on a {@link Sorter}'s device. Every operation takes either. An array
 * is copied to the device and back in each call, and holds its result when the call returns.
 *
 * @param <A> the Java array that holds such numbers
 */
public final class Buffer<A> implements Rows<A>, AutoCloseable {
  private final ElementType<A> type;
  private final long length;
  private final @Nullable Buffer<A> parent;
  private boolean closed;

  /** A Java array, or a {@link Device}. */
  final Object home;

  /** The byte offset in the array, or the address on the device. */
  final long start;

  Buffer(ElementType<A> type, Object home, long start, long length, @Nullable Buffer<A> parent) {
    this.type = type;
    this.home = home;
    this.start = start;
    this.length = length;
    this.parent = parent;
  }

  /** A view of an array, which need not be closed. This form also serves the unsigned types. */
  public static <A> Buffer<A> of(ElementType<A> type, A array) {
    Objects.requireNonNull(array, "array");
    require(array.getClass().isInstance(type.newArray.apply(0)), "array must hold %s", type);
    return new Buffer<>(type, array, 0, Array.getLength(array), null);
  }

  public static Buffer<byte[]> of(byte[] array) {
    return of(ElementType.INT8, array);
  }

  public static Buffer<short[]> of(short[] array) {
    return of(ElementType.INT16, array);
  }

  public static Buffer<int[]> of(int[] array) {
    return of(ElementType.INT32, array);
  }

  public static Buffer<long[]> of(long[] array) {
    return of(ElementType.INT64, array);
  }

  public static Buffer<float[]> of(float[] array) {
    return of(ElementType.FLOAT32, array);
  }

  public static Buffer<double[]> of(double[] array) {
    return of(ElementType.FLOAT64, array);
  }

  public ElementType<A> type() {
    return type;
  }

  public long length() {
    return length;
  }

  /** A view of the elements from {@code from} up to {@code to}, which need not be closed. */
  public Buffer<A> slice(long from, long to) {
    require(from >= 0 && from <= length, "from must be from 0 to %s, but is %s", length, from);
    require(to >= from && to <= length, "to must be from %s to %s, but is %s", from, length, to);
    return new Buffer<>(type, home, start + from * type.width, to - from, this);
  }

  /** These keys with values. */
  public Pairs<A> with(Buffer<?> values) {
    return new Pairs<>(this, values);
  }

  /** A copy of the elements, once the operations so far have finished. */
  public A toArray() {
    requireOpen();
    if (length > Integer.MAX_VALUE - 8) {
      throw new IllegalStateException(length + " elements are too many for an array");
    }
    A array = type.newArray.apply((int) length);
    if (home instanceof Device device) {
      device.copy(this, of(type, array));
    } else {
      System.arraycopy(home, (int) (start / type.width), array, 0, (int) length);
    }
    return array;
  }

  /** Where the first element lies on the device, for the caller's own kernels and copies. */
  public long address() {
    requireOpen();
    if (!onDevice()) {
      throw new IllegalStateException("A view of a Java array has no address");
    }
    return start;
  }

  /** Closes this buffer and its slices, and frees the memory unless it is only a view. */
  @Override
  public void close() {
    if (!isClosed() && parent == null && home instanceof Device device) {
      device.free(start);
    }
    closed = true;
  }

  boolean isClosed() {
    for (Buffer<A> buffer = this; buffer != null; buffer = buffer.parent) {
      if (buffer.closed) {
        return true;
      }
    }
    return home instanceof Device device && device.isClosed();
  }

  boolean onDevice() {
    return home instanceof Device;
  }

  long bytes() {
    return length * type.width;
  }

  boolean overlaps(Buffer<?> other) {
    return home == other.home
        && Math.max(start, other.start) < Math.min(start + bytes(), other.start + other.bytes());
  }

  boolean coincides(Buffer<?> other) {
    return home == other.home && start == other.start && bytes() == other.bytes();
  }

  private void requireOpen() {
    if (isClosed()) {
      throw new IllegalStateException("The buffer is closed");
    }
  }
}
