package dev.sortie.kernels;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Test values, which keep their bits and compare as Java values. */
final class Numbers {
  static final Map<ValueType, ElementType<?>> TYPES =
      Map.of(
          ValueType.INT8, ElementType.INT8,
          ValueType.INT16, ElementType.INT16,
          ValueType.INT32, ElementType.INT32,
          ValueType.INT64, ElementType.INT64,
          ValueType.UINT8, ElementType.UINT8,
          ValueType.UINT16, ElementType.UINT16,
          ValueType.UINT32, ElementType.UINT32,
          ValueType.UINT64, ElementType.UINT64,
          ValueType.FLOAT, ElementType.FLOAT32,
          ValueType.DOUBLE, ElementType.FLOAT64);

  static final Comparator<Integer> ALL_TIE = Comparator.comparingInt(row -> 0);

  final ValueType type;
  final byte[][] values;

  Numbers(ValueType type, byte[][] values) {
    this.type = type;
    this.values = values;
  }

  static Numbers of(ValueType type, Shape shape, int count, Random random) {
    return new Numbers(type, shape.values(type, count, random));
  }

  static Numbers of(ValueType type, int[] numbers) {
    return new Numbers(type, Arrays.stream(numbers).mapToObj(type::of).toArray(byte[][]::new));
  }

  int count() {
    return values.length;
  }

  Numbers select(int[] rows) {
    return new Numbers(type, Arrays.stream(rows).mapToObj(i -> values[i]).toArray(byte[][]::new));
  }

  Comparator<Integer> comparator(Order order) {
    Comparator<Integer> ascending = (a, b) -> type.compare(values[a], values[b]);
    return order == Order.ASCENDING ? ascending : ascending.reversed();
  }

  /** The JDK's stable sort. */
  static int[] sorted(IntStream rows, Comparator<Integer> comparator) {
    return rows.boxed().sorted(comparator).mapToInt(row -> row).toArray();
  }

  byte[] bytes() {
    ByteBuffer bytes = ByteBuffer.allocate(count() * type.width);
    Arrays.stream(values).forEach(bytes::put);
    return bytes.array();
  }

  /** A view of a new array that holds the bytes. */
  @SuppressWarnings("unchecked")
  static Buffer<Object> toBuffer(ValueType type, byte[] bytes) {
    ElementType<Object> elementType = (ElementType<Object>) TYPES.get(type);
    Object array = elementType.newArray.apply(bytes.length / type.width);
    ByteBuffer from = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    switch (type) {
      case INT8, UINT8 -> from.get((byte[]) array);
      case INT16, UINT16 -> from.asShortBuffer().get((short[]) array);
      case INT32, UINT32 -> from.asIntBuffer().get((int[]) array);
      case FLOAT -> from.asFloatBuffer().get((float[]) array);
      case DOUBLE -> from.asDoubleBuffer().get((double[]) array);
      default -> from.asLongBuffer().get((long[]) array);
    }
    return Buffer.of(elementType, array);
  }

  static byte[] toBytes(Buffer<?> buffer) {
    Object array = buffer.toArray();
    ByteBuffer to = ByteBuffer.allocate((int) buffer.bytes()).order(ByteOrder.LITTLE_ENDIAN);
    if (array instanceof short[] shorts) {
      to.asShortBuffer().put(shorts);
    } else if (array instanceof int[] ints) {
      to.asIntBuffer().put(ints);
    } else if (array instanceof long[] longs) {
      to.asLongBuffer().put(longs);
    } else if (array instanceof float[] floats) {
      to.asFloatBuffer().put(floats);
    } else if (array instanceof double[] doubles) {
      to.asDoubleBuffer().put(doubles);
    } else {
      to.put((byte[]) array);
    }
    return to.array();
  }
}
