package dev.sortie.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.cuda.Gpu;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ArrowSorterTest {
  private static final Field NUMBER = Field.nullable("number", MinorType.INT.getType());

  private final BufferAllocator allocator = new RootAllocator();

  /** A type, and some of its values in ascending order. */
  private record Kind(Field field, List<?> ascending) {
    static Kind of(ArrowType type, Object... ascending) {
      return new Kind(Field.nullable("key", type), List.of(ascending));
    }

    Kind inLists(ArrowType list) {
      Object low = ascending.get(0);
      Object high = ascending.get(1);
      return new Kind(
          new Field("key", FieldType.nullable(list), List.of(field)),
          List.of(
              List.of(),
              Collections.singletonList(null),
              List.of(low),
              List.of(low, high),
              List.of(high, low)));
    }

    Kind inPairs() {
      Object low = ascending.get(0);
      Object high = ascending.get(1);
      return new Kind(
          new Field("key", FieldType.nullable(new ArrowType.FixedSizeList(2)), List.of(field)),
          List.of(Arrays.asList(low, null), List.of(low, high), List.of(high, low)));
    }

    Kind inStructs() {
      List<List<?>> values = new ArrayList<>(List.of(Collections.singletonList(null)));
      ascending.forEach(value -> values.add(List.of(value)));
      return new Kind(
          new Field("key", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(field)), values);
    }
  }

  private static List<Kind> kinds() {
    double inf = Double.POSITIVE_INFINITY;
    List<Kind> flat = new ArrayList<>();
    for (MinorType type :
        List.of(
            MinorType.TINYINT,
            MinorType.SMALLINT,
            MinorType.INT,
            MinorType.BIGINT,
            MinorType.DATEDAY,
            MinorType.TIMESTAMPMICRO)) {
      flat.add(Kind.of(type.getType(), -128L, -1L, 0L, 127L));
    }
    for (MinorType type :
        List.of(MinorType.UINT1, MinorType.UINT2, MinorType.UINT4, MinorType.UINT8)) {
      flat.add(Kind.of(type.getType(), 0L, 127L, -2L, -1L));
    }
    for (MinorType type : List.of(MinorType.FLOAT2, MinorType.FLOAT4, MinorType.FLOAT8)) {
      flat.add(Kind.of(type.getType(), -inf, -1.5, 0.0, 2.0, inf, Double.NaN));
    }
    for (MinorType type :
        List.of(
            MinorType.VARCHAR,
            MinorType.VARBINARY,
            MinorType.LARGEVARCHAR,
            MinorType.VIEWVARCHAR)) {
      flat.add(Kind.of(type.getType(), "", "\0", "a", "a\0", "a".repeat(40), "é"));
    }
    for (int bits : List.of(128, 256)) {
      flat.add(
          Kind.of(
              new ArrowType.Decimal(38, 0, bits),
              "-" + "9".repeat(38),
              "-129",
              "-1",
              "0",
              "128",
              "9".repeat(38)));
    }
    flat.add(Kind.of(MinorType.BIT.getType(), 0L, 1L));
    flat.add(Kind.of(new ArrowType.FixedSizeBinary(2), "a\0", "ab", "é"));
    List<Kind> all = new ArrayList<>(flat);
    flat.forEach(
        kind ->
            all.addAll(
                List.of(
                    kind.inStructs(),
                    kind.inLists(ArrowType.List.INSTANCE),
                    kind.inPairs(),
                    kind.inStructs().inLists(ArrowType.LargeList.INSTANCE))));
    return all;
  }

  private static void set(FieldVector vector, int row, Object value) {
    if (value == null) {
      vector.setNull(row);
    } else if (vector instanceof ListVector list) {
      setElements(list, list.startNewValue(row), value);
      list.endValue(row, ((List<?>) value).size());
    } else if (vector instanceof LargeListVector list) {
      setElements(list, (int) list.startNewValue(row), value);
      list.endValue(row, ((List<?>) value).size());
    } else if (vector instanceof FixedSizeListVector list) {
      setElements(list, list.startNewValue(row), value);
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(row);
      set(struct.getChild("key"), row, ((List<?>) value).get(0));
    } else if (value instanceof Long number) {
      setInteger(vector, row, number);
    } else if (vector instanceof Float2Vector halves) {
      halves.setSafeWithPossibleTruncate(row, ((Double) value).floatValue());
    } else if (vector instanceof FloatingPointVector floats) {
      floats.setWithPossibleTruncate(row, (Double) value);
    } else {
      setText(vector, row, (String) value);
    }
  }

  private static void setElements(FieldVector list, int at, Object elements) {
    for (Object element : (List<?>) elements) {
      set(list.getChildrenFromFields().get(0), at++, element);
    }
  }

  private static void setInteger(FieldVector vector, int row, long value) {
    if (vector instanceof BitVector bits) {
      bits.setSafe(row, (int) value);
    } else if (vector instanceof DateDayVector dates) {
      dates.setSafe(row, (int) value);
    } else if (vector instanceof TimeStampVector times) {
      times.setSafe(row, value);
    } else {
      ((BaseIntVector) vector).setWithPossibleTruncate(row, value);
    }
  }

  private static void setText(FieldVector vector, int row, String value) {
    if (vector instanceof DecimalVector decimals) {
      decimals.setSafe(row, new BigDecimal(value));
    } else if (vector instanceof Decimal256Vector decimals) {
      decimals.setSafe(row, new BigDecimal(value));
    } else if (vector instanceof FixedSizeBinaryVector bytes) {
      bytes.setSafe(row, value.getBytes(StandardCharsets.UTF_8));
    } else {
      ((VariableWidthFieldVector) vector).setSafe(row, value.getBytes(StandardCharsets.UTF_8));
    }
  }

  private VectorSchemaRoot batch(Field key, int from, int to, IntFunction<Object> keyOfRow) {
    VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(List.of(key, NUMBER)), allocator);
    batch.allocateNew();
    for (int row = from; row < to; row++) {
      set(batch.getVector(0), row - from, keyOfRow.apply(row));
      set(batch.getVector(1), row - from, (long) row);
    }
    batch.setRowCount(to - from);
    return batch;
  }

  private static List<String> texts(FieldVector vector) {
    return IntStream.range(0, vector.getValueCount())
        .mapToObj(row -> String.valueOf(vector.getObject(row)).replaceAll("\\[B@\\w+", "bytes"))
        .toList();
  }

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @Test
  void sortsEveryOrderedTypeOnTheCpu() {
    try (ArrowSorter sorter = ArrowSorter.cpu()) {
      kinds().forEach(kind -> check(sorter, kind, 60));
      check(sorter, kinds().get(3), 0);
    }
  }

  @Test
  void sortsEveryOrderedTypeOnAGpu() {
    Gpu.assume();
    try (ArrowSorter sorter = ArrowSorter.gpu(0)) {
      kinds().forEach(kind -> check(sorter, kind, 300));
    }
  }

  @Test
  void sortsMoreRowsThanOneStagingBatch() {
    try (ArrowSorter sorter = ArrowSorter.auto()) {
      check(sorter, kinds().get(3), 30_000);
      check(sorter, kinds().get(13), 30_000);
    }
  }

  private void check(ArrowSorter sorter, Kind kind, int rows) {
    Random random = new Random(rows);
    int[] ranks = random.ints(rows, -1, kind.ascending.size()).toArray();
    IntFunction<Object> keyOfRow = row -> ranks[row] < 0 ? null : kind.ascending.get(ranks[row]);
    try (VectorSchemaRoot first = batch(kind.field, 0, rows / 3, keyOfRow);
        VectorSchemaRoot second = batch(kind.field, rows / 3, rows, keyOfRow)) {
      List<String> keys = new ArrayList<>(texts(first.getVector(0)));
      keys.addAll(texts(second.getVector(0)));
      for (int way = 0; way < 4; way++) {
        SortKey key = new SortKey("key", way / 2 == 1, way % 2 == 1);
        List<Integer> expected =
            IntStream.range(0, rows)
                .boxed()
                .sorted(
                    Comparator.<Integer, Boolean>comparing(
                            row -> (ranks[row] < 0) != key.nullsFirst())
                        .thenComparing(row -> key.descending() ? -ranks[row] : ranks[row]))
                .toList();
        List<String> numbers = expected.stream().map(String::valueOf).toList();
        try (IntVector order = sorter.argsort(List.of(first, second), List.of(key), allocator);
            VectorSchemaRoot sorted =
                sorter.sort(List.of(first, second), List.of(key), allocator)) {
          assertEquals(numbers, texts(order), kind.field + " " + key);
          assertEquals(numbers, texts(sorted.getVector(1)));
          assertEquals(
              expected.stream().map(keys::get).toList(),
              texts(sorted.getVector(0)),
              kind.field.toString());
        }
      }
    }
  }

  @Test
  void badArgumentsAreNamed() {
    FieldType encoded =
        new FieldType(true, MinorType.INT.getType(), new DictionaryEncoding(1, false, null));
    try (ArrowSorter sorter = ArrowSorter.cpu();
        var plain = batch(Field.nullable("key", MinorType.INT.getType()), 0, 0, row -> null);
        var twice = batch(NUMBER, 0, 0, row -> null);
        var spans =
            batch(Field.nullable("key", MinorType.INTERVALDAY.getType()), 0, 0, row -> null);
        var coded = batch(new Field("key", encoded, null), 0, 0, row -> null)) {
      assertRefused("batches must hold", sorter, "key");
      assertRefused("no column is named 'Key'", sorter, "Key", plain);
      assertRefused("more than one column", sorter, "number", twice);
      assertRefused("one schema", sorter, "key", plain, spans);
      assertRefused("has no order", sorter, "key", spans);
      assertRefused("dictionary-encoded", sorter, "key", coded);
    }
  }

  private void assertRefused(
      String expected, ArrowSorter sorter, String column, VectorSchemaRoot... batches) {
    List<SortKey> keys = List.of(SortKey.ascending(column));
    var error =
        assertThrows(
            IllegalArgumentException.class, () -> sorter.sort(List.of(batches), keys, allocator));
    assertTrue(error.getMessage().contains(expected), error.getMessage());
  }
}
