package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The GPU back end makes no more radix passes, and no wider ones, than the keys need. */
@OnFakeDriver
class FakeDriverPassesTest {
  private static final int COUNT = 7000;

  private final Random random = new Random(5);

  @ParameterizedTest
  @CsvSource({
    "ffffffffffffffff, 8",
    "0101010101010101, 8 8 8 8 4 4 4 4",
    "0000000fffffffff, 8",
    "0000000101010101, 8 4 4 4 4",
    "00ff0000000000ff, 8 4",
    "000000ffff000000, 4 4",
    "0000000000000000, ''"
  })
  void argsortSkipsDeadDigitsAndNarrowsItsKeys(String liveBits, String keyWidths) {
    long mask = Long.parseUnsignedLong(liveBits, 16);
    assertEquals(keyWidths, passesOfArgsort(random.longs(COUNT).map(key -> key & mask).toArray()));
  }

  @Test
  void argsortOfSortedKeysMakesNoPass() {
    assertEquals("", passesOfArgsort(random.longs(COUNT).sorted().toArray()));
  }

  @Test
  void evenKeysOfFourBytesTakeOnePassAndSkewedOnesAll() {
    int[] even = random.ints(2 * COUNT).toArray();
    int[] skewed = IntStream.of(even).map(key -> key >>> random.nextInt(Integer.SIZE)).toArray();
    for (int[] keys : List.of(even, skewed)) {
      int[] expected = IntStream.of(keys).sorted().toArray();
      assertEquals(
          keys == even ? "4" : "4 4 4 4",
          passes(sorter -> sorter.sort(Buffer.of(keys), Order.ASCENDING)));
      assertArrayEquals(expected, keys);
    }
  }

  @Test
  void skewedKeysOfEightBytesTakeOnePassBySplitters() {
    long[] keys = random.longs(3 * COUNT).map(key -> key >>> random.nextInt(Long.SIZE)).toArray();
    assertEquals("listed", passesOfArgsort(keys));
  }

  @Test
  void aStrayKeyAboveThePrefixRulesItOut() {
    long[] keys = random.longs(3 * COUNT, 0, 1L << 56).toArray();
    assertEquals("8", passesOfArgsort(keys));
    keys[keys.length - 2] = -1;
    assertEquals("listed", passesOfArgsort(keys));
  }

  @Test
  void aDigitThatVariesInTheLastKeyAloneIsLive() {
    long[] keys = random.longs(COUNT, 0, 256).toArray();
    keys[COUNT - 1] = 1L << 50;
    long[] expected = Arrays.stream(keys).sorted().toArray();
    assertEquals("8 8", passes(sorter -> sorter.sort(Buffer.of(keys), Order.ASCENDING)));
    assertArrayEquals(expected, keys);
  }

  private static String passesOfArgsort(long[] keys) {
    int[] order = new int[keys.length];
    String passes =
        passes(sorter -> sorter.argsort(Buffer.of(keys), Order.ASCENDING, Buffer.of(order)));
    assertArrayEquals(
        TestTable.stablySorted(
            IntStream.range(0, keys.length), Comparator.comparingLong(i -> keys[i])),
        order);
    return passes;
  }

  /** The key width of each pass, or "listed" if splitters gave its digits. */
  private static String passes(Consumer<Sorter> work) {
    FakeDriver.ofThisProcess();
    List<String> log = new ArrayList<>();
    try (Sorter sorter = new Sorter(LowLimits.primitives())) {
      sorter.debug(log::add);
      work.accept(sorter);
    }
    return log.stream()
        .filter(line -> line.startsWith("radix_"))
        .map(line -> line.split("_", -1)[1])
        .collect(Collectors.joining(" "));
  }
}
