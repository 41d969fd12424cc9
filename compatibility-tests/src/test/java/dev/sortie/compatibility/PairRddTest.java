package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import scala.Tuple2;

/** The oracle is the JDK's stable sort in the keys' natural order, since Spark's is not stable. */
@Tag("every-spark")
class PairRddTest {
  private static final int PAIRS = 3000;
  private static final double[] EDGES = {
    0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, -Float.MIN_VALUE, 1, -1
  };

  /** U+FF61 is before an emoji in UTF-8, and after it in UTF-16. Alone, these are unpaired. */
  private static final String UNITS = "\0a\u00e9\ud83d\ude00\uff61";

  private final JavaSparkContext context =
      JavaSparkContext.fromSparkContext(LocalSpark.underStrictKryo().sparkContext());

  /** Neither serializable nor registered with Kryo. */
  private static final class Position {
    int index;
  }

  record Keys<K>(Class<K> type, Comparator<K> order, Function<Random, K> random) {
    static <K extends Comparable<K>> Keys<K> of(Class<K> type, Function<Random, K> random) {
      return new Keys<>(type, Comparator.naturalOrder(), random);
    }

    List<K> draw() {
      Random seeded = new Random(1);
      return Stream.generate(() -> random.apply(seeded)).limit(PAIRS).toList();
    }
  }

  static Stream<Keys<?>> keys() {
    return Stream.of(
        Keys.of(Byte.class, r -> (byte) r.nextInt()),
        Keys.of(Short.class, r -> (short) r.nextInt()),
        Keys.of(Integer.class, r -> r.nextInt() >> r.nextInt(32)),
        Keys.of(long.class, r -> r.nextLong() >> r.nextInt(64)),
        Keys.of(Float.class, r -> (float) real(r)),
        Keys.of(Double.class, PairRddTest::real),
        Keys.of(String.class, PairRddTest::text),
        new Keys<>(byte[].class, Arrays::compareUnsigned, PairRddTest::bytes));
  }

  private static double real(Random random) {
    return random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextGaussian();
  }

  private static String text(Random random) {
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(7), 0, UNITS.length()).forEach(i -> text.append(UNITS.charAt(i)));
    return text.toString();
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(12)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(3) * 127);
    }
    return bytes;
  }

  @ParameterizedTest
  @MethodSource("keys")
  <K> void sortByKeyIsStableInEitherDirection(Keys<K> kind) {
    List<K> keys = kind.draw();
    for (boolean ascending : List.of(true, false)) {
      JavaPairRDD<K, Position> sorted = Sortie.sortByKey(pairs(keys), kind.type(), ascending, 4);
      assertEquals(4, sorted.getNumPartitions());
      assertPlaced(keys, ascending ? kind.order() : kind.order().reversed(), sorted);
      assertEquals(
          lines(keys, inOrder(keys, ascending ? kind.order() : kind.order().reversed())),
          sorted.map(pair -> line(pair._1(), pair._2().index)).collect());
    }
  }

  @ParameterizedTest
  @MethodSource("keys")
  <K> void repartitionAndSortTakesAnyPartitioner(Keys<K> kind) {
    List<K> keys = kind.draw();
    Partitioner partitioner = new ByText(5, 3);
    var sorted = Sortie.repartitionAndSortWithinPartitions(pairs(keys), kind.type(), partitioner);
    assertSame(partitioner, sorted.partitioner().get());
    assertPlaced(keys, kind.order(), sorted);
  }

  @Test
  void emptyInputAndNullValuesWork() {
    assertEquals(0, Sortie.sortByKey(pairs(List.<Long>of()), Long.class).count());
    JavaPairRDD<Long, String> none = JavaPairRDD.fromJavaRDD(context.emptyRDD());
    assertEquals(0, Sortie.sortByKey(none, Long.class).count());
    var nulls = pairs(List.of(2L, 1L)).mapValues(position -> (String) null);
    assertEquals(
        List.of("(1,null)", "(2,null)"),
        Sortie.sortByKey(nulls, Long.class).map(Tuple2::toString).collect());
  }

  private record Value(int index, List<String> names, Object more) {
    static Value of(int index) {
      Object inner =
          new Value(-index, Collections.unmodifiableList(Arrays.asList("c", null)), null);
      return new Value(
          index, List.of("a", "b" + index), Arrays.asList(inner, inner, Map.of(1, Set.of(2))));
    }
  }

  @Test
  void valuesMayBeRecordsAndUnmodifiableCollections() {
    var values = pairs(List.of(2L, 1L)).mapValues(position -> Value.of(position.index));
    assertEquals(
        List.of(Value.of(1).toString(), Value.of(0).toString()),
        Sortie.sortByKey(values, Long.class).map(pair -> pair._2().toString()).collect());
  }

  @Test
  void badArgumentsAreNamed() {
    assertFails(
        "equal arrays hash differently",
        () ->
            Sortie.repartitionAndSortWithinPartitions(
                pairs(List.of(new byte[1])), byte[].class, new HashPartitioner(2)));
    assertFails(
        "not java.lang.Character", () -> Sortie.sortByKey(pairs(List.of('a')), Character.class));
    assertFails(
        "Each key must be a java.lang.Long, but one is null",
        () ->
            Sortie.repartitionAndSortWithinPartitions(
                    pairs(Arrays.asList(1L, null)), Long.class, new HashPartitioner(2))
                .count());
    assertFails(
        "has 1 partitions, but puts a key in partition 1",
        () ->
            Sortie.repartitionAndSortWithinPartitions(
                    pairs(List.of(1L, 2L)), Long.class, new ByText(1, 2))
                .count());
  }

  private static void assertFails(String text, Runnable action) {
    String message = assertThrows(Exception.class, action::run).getMessage();
    assertTrue(message.contains(text), message);
  }

  /**
   * Sortie ran, and each partition holds in order the pairs that the RDD's partitioner gives it.
   */
  private static <K> void assertPlaced(
      List<K> keys, Comparator<K> order, JavaPairRDD<K, Position> sorted) {
    assertTrue(sorted.toDebugString().contains("SortiePairs"), sorted.toDebugString());
    Partitioner partitioner = sorted.partitioner().get();
    List<String>[] partitions =
        sorted
            .map(pair -> line(pair._1(), pair._2().index))
            .collectPartitions(IntStream.range(0, partitioner.numPartitions()).toArray());
    for (int i = 0; i < partitions.length; i++) {
      int partition = i;
      Stream<Integer> own =
          inOrder(keys, order).filter(at -> partitioner.getPartition(keys.get(at)) == partition);
      assertEquals(lines(keys, own), partitions[i]);
    }
  }

  private static <K> Stream<Integer> inOrder(List<K> keys, Comparator<K> order) {
    return IntStream.range(0, keys.size()).boxed().sorted(Comparator.comparing(keys::get, order));
  }

  private static List<String> lines(List<?> keys, Stream<Integer> positions) {
    return positions.map(at -> line(keys.get(at), at)).toList();
  }

  private static String line(Object key, int position) {
    if (key instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes) + " at " + position;
    }
    String text = key instanceof String s ? s.chars().boxed().toList().toString() : key.toString();
    return key.getClass().getSimpleName() + " " + text + " at " + position;
  }

  private <K> JavaPairRDD<K, Position> pairs(List<K> keys) {
    List<K> shipped = new ArrayList<>(keys);
    int count = keys.size();
    return context
        .parallelize(List.of(0, 1, 2), 3)
        .flatMap(third -> IntStream.range(third * count / 3, (third + 1) * count / 3).iterator())
        .mapToPair(
            index -> {
              Position position = new Position();
              position.index = index;
              return new Tuple2<>(shipped.get(index), position);
            });
  }

  /** Uses only the first few of its partitions. */
  private static final class ByText extends Partitioner {
    private static final long serialVersionUID = 1L;

    private final int partitions;
    private final int used;

    ByText(int partitions, int used) {
      this.partitions = partitions;
      this.used = used;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object key) {
      return Math.floorMod(line(key, 0).hashCode(), used);
    }
  }
}
