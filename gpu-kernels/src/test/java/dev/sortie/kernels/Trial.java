package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Keys and a direction to try an operation on. The rest is left to chance: whether there are
 * values, where buffers lie, and whether the output is the input. Closing checks the bytes around
 * every buffer.
 */
final class Trial implements AutoCloseable {
  private static final int GUARD_ELEMENTS = 5;
  private static final byte GUARD = (byte) 0xa5;

  private record Placed(Buffer<Object> whole, int skew) {}

  final Sorter sorter;
  final Random random;
  final Numbers keys;
  final Order order;
  final int count;

  /** The keys, and then the values if there are any. */
  private final List<Numbers> columns = new ArrayList<>();

  private final List<Placed> placed = new ArrayList<>();

  Trial(Sorter sorter, Numbers keys, Order order, Random random) {
    this(sorter, keys, 4 * random.nextInt(3), order, random);
  }

  Trial(Sorter sorter, Numbers keys, int valueWidth, Order order, Random random) {
    this.sorter = sorter;
    this.random = random;
    this.keys = keys;
    this.order = order;
    this.count = keys.count();
    columns.add(keys);
    if (valueWidth > 0) {
      ValueType type =
          valueWidth == 4
              ? oneOf(ValueType.INT32, ValueType.FLOAT)
              : oneOf(ValueType.INT64, ValueType.DOUBLE);
      columns.add(Numbers.of(type, Shape.RANDOM, count, random));
    }
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** A number from 0 to {@code most}, as likely small as large. */
  int upTo(int most) {
    return random.nextInt(most + 1) >> random.nextInt(33 - Integer.numberOfLeadingZeros(most));
  }

  static int[] range(int from, int to) {
    return IntStream.range(from, to).toArray();
  }

  int[] sorted(int from, int to) {
    return Numbers.sorted(IntStream.range(from, to), keys.comparator(order));
  }

  /** The rows with each segment sorted. */
  int[] sorted(int[] offsets) {
    return IntStream.range(1, offsets.length)
        .flatMap(i -> Arrays.stream(sorted(offsets[i - 1], offsets[i])))
        .toArray();
  }

  Buffer<Object> place(Numbers numbers) {
    return place(numbers.type, numbers.bytes());
  }

  Buffer<Object> blank(ValueType type, int length) {
    return place(type, new byte[length * type.width]);
  }

  private Buffer<Object> place(ValueType type, byte[] bytes) {
    int skew = random.nextInt(4);
    int length = bytes.length / type.width;
    byte[] guarded = new byte[(skew + length + GUARD_ELEMENTS) * type.width];
    Arrays.fill(guarded, GUARD);
    System.arraycopy(bytes, 0, guarded, skew * type.width, bytes.length);
    Buffer<Object> array = Numbers.toBuffer(type, guarded);
    Buffer<Object> whole = random.nextInt(4) == 0 ? array : sorter.upload(array);
    placed.add(new Placed(whole, skew));
    return whole.slice(skew, skew + length);
  }

  /** The given rows of the keys and the values. */
  Rows<Object> rows(int[] rows) {
    return asRows(columns.stream().map(column -> place(column.select(rows))).toList());
  }

  Rows<Object> blankRows(int length) {
    return asRows(columns.stream().map(column -> blank(column.type, length)).toList());
  }

  private static Rows<Object> asRows(List<Buffer<Object>> buffers) {
    return buffers.size() == 1 ? buffers.get(0) : buffers.get(0).with(buffers.get(1));
  }

  /** Checks an operation from an input of the given rows to an output that must get the others. */
  void checkMove(int[] given, int[] expected, BiConsumer<Rows<Object>, Rows<Object>> operation) {
    Rows<Object> input = rows(given);
    boolean inPlace = given.length == expected.length && random.nextInt(4) == 0;
    Rows<Object> output = inPlace ? input : blankRows(expected.length);
    operation.accept(input, output);
    assertRows(expected, output);
    if (!inPlace) {
      assertRows(given, input);
    }
  }

  void assertRows(int[] expected, Rows<Object> actual) {
    List<Buffer<?>> buffers =
        actual instanceof Pairs<Object> pairs
            ? List.of(pairs.keys(), pairs.values())
            : List.of((Buffer<Object>) actual);
    for (int i = 0; i < buffers.size(); i++) {
      assertHolds(columns.get(i).select(expected), buffers.get(i), i == 0 ? "keys" : "values");
    }
  }

  static void assertHolds(Numbers expected, Buffer<?> actual, String name) {
    assertEquals(expected.count(), actual.length(), name);
    int at = Arrays.mismatch(expected.bytes(), Numbers.toBytes(actual));
    assertEquals(-1, Math.floorDiv(at, expected.type.width), "the first wrong one of the " + name);
  }

  @Override
  public void close() {
    for (Placed buffer : placed) {
      try (Buffer<Object> whole = buffer.whole()) {
        assertGuard(whole.slice(0, buffer.skew()));
        assertGuard(whole.slice(whole.length() - GUARD_ELEMENTS, whole.length()));
      }
    }
  }

  private static void assertGuard(Buffer<?> guard) {
    byte[] expected = new byte[(int) guard.bytes()];
    Arrays.fill(expected, GUARD);
    assertArrayEquals(expected, Numbers.toBytes(guard), "the bytes beside a buffer");
  }
}
