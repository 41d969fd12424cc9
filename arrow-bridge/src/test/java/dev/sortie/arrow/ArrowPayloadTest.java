package dev.sortie.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.extension.OpaqueType;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Columns of the types that have no order of their own. */
class ArrowPayloadTest {
  /** More than a new vector has room for. */
  private static final int ROWS = 5000;

  private static final Field INT = Field.nullable("int", MinorType.INT.getType());
  private static final Field TEXT = Field.nullable("varchar", MinorType.VARCHAR.getType());
  private static final Field EXTENSION = extension(TEXT);
  private static final List<SortKey> BY_INT = List.of(SortKey.ascending("int"));

  private final BufferAllocator allocator = new RootAllocator();
  private final ArrowSorter sorter = ArrowSorter.cpu();

  @AfterEach
  void nothingLeaks() {
    sorter.close();
    allocator.close();
  }

  private static Field extension(Field storage) {
    return Field.nullable("extension", new OpaqueType(storage.getType(), "test", "sortie"));
  }

  private static Field nested(ArrowType type, Field... children) {
    return new Field("nested", FieldType.nullable(type), List.of(children));
  }

  @SuppressWarnings("EnumOrdinal") // Arrow has these as the ids in a sparse union.
  static Stream<Field> payloads() {
    int[] ids = {MinorType.INT.ordinal(), MinorType.VARCHAR.ordinal()};
    Field sparse = nested(new ArrowType.Union(UnionMode.Sparse, ids), INT, TEXT);
    Field dense = nested(new ArrowType.Union(UnionMode.Dense, new int[] {0, 1}), INT, TEXT);
    Field entries =
        new Field(
            "entries",
            FieldType.notNullable(ArrowType.Struct.INSTANCE),
            List.of(Field.notNullable("key", INT.getType()), EXTENSION));
    return Stream.of(
        EXTENSION,
        sparse,
        dense,
        nested(ArrowType.Struct.INSTANCE, EXTENSION, dense),
        nested(ArrowType.List.INSTANCE, EXTENSION),
        nested(ArrowType.List.INSTANCE, sparse),
        nested(new ArrowType.Map(false), entries),
        nested(ArrowType.ListView.INSTANCE, TEXT),
        nested(ArrowType.ListView.INSTANCE, EXTENSION),
        nested(ArrowType.ListView.INSTANCE, dense),
        nested(ArrowType.LargeListView.INSTANCE, TEXT));
  }

  /** Writes a value that follows from the number, or leaves a null. */
  private static void set(FieldVector vector, int row, int number) {
    List<FieldVector> children = vector.getChildrenFromFields();
    if (vector instanceof ExtensionTypeVector<?> extension) {
      set(extension.getUnderlyingVector(), row, number);
    } else if (vector instanceof IntVector ints) {
      ints.setSafe(row, number);
    } else if (vector instanceof BitVector bits) {
      bits.setSafe(row, number % 2);
    } else if (vector instanceof UnionVector union) {
      union.setType(row, children.get(number % 2).getMinorType());
      set(children.get(number % 2), row, number);
    } else if (vector instanceof DenseUnionVector union) {
      FieldVector member = children.get(number % 2);
      int at = member.getValueCount();
      union.setTypeId(row, (byte) (number % 2));
      union.setOffset(row, at);
      set(member, at, number);
      member.setValueCount(at + 1);
    } else if (number % 7 == 0 && vector.getField().isNullable()) {
      vector.setNull(row);
    } else if (vector instanceof VarCharVector texts) {
      texts.setSafe(row, ("text " + number).getBytes(UTF_8));
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(row);
      children.forEach(child -> set(child, row, number + 1));
    } else {
      int at = addList(vector, row, number % 4);
      IntStream.range(0, number % 4).forEach(i -> set(children.get(0), at + i, number + i));
    }
  }

  private static int addList(FieldVector lists, int row, int size) {
    int at;
    if (lists instanceof ListVector list) {
      at = list.startNewValue(row);
      list.endValue(row, size);
    } else if (lists instanceof ListViewVector views) {
      at = views.startNewValue(row);
      views.endValue(row, size);
    } else {
      at = (int) ((LargeListViewVector) lists).startNewValue(row);
      ((LargeListViewVector) lists).endValue(row, size);
    }
    return at;
  }

  /** Every row has another number, and they are out of order. */
  private static int numberOf(int row) {
    return row * 1237 % ROWS;
  }

  private VectorSchemaRoot batch(Field payload, int from, int to) {
    VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(List.of(INT, payload)), allocator);
    batch.allocateNew();
    for (int row = from; row < to; row++) {
      set(batch.getVector(0), row - from, numberOf(row));
      set(batch.getVector(1), row - from, numberOf(row));
    }
    batch.setRowCount(to - from);
    return batch;
  }

  private static List<String> payloadsOf(VectorSchemaRoot... batches) {
    List<String> texts = new ArrayList<>();
    for (VectorSchemaRoot batch : batches) {
      for (int row = 0; row < batch.getRowCount(); row++) {
        texts.add(String.valueOf(batch.getVector(1).getObject(row)));
      }
    }
    return texts;
  }

  @ParameterizedTest
  @MethodSource("payloads")
  void movesWithItsRow(Field payload) {
    try (VectorSchemaRoot first = batch(payload, 0, ROWS / 2);
        VectorSchemaRoot second = batch(payload, ROWS / 2, ROWS);
        VectorSchemaRoot sorted = sorter.sort(List.of(first, second), BY_INT, allocator)) {
      List<String> given = payloadsOf(first, second);
      assertEquals(
          IntStream.range(0, ROWS)
              .boxed()
              .sorted(Comparator.comparing(ArrowPayloadTest::numberOf))
              .map(given::get)
              .toList(),
          payloadsOf(sorted));
      assertEquals(first.getSchema(), sorted.getSchema());
    }
  }

  @Test
  void anExtensionKeySortsAsItsStorage() {
    for (Field storage : List.of(INT, TEXT, Field.nullable("bit", MinorType.BIT.getType()))) {
      assertEquals(orderBy(storage), orderBy(extension(storage)));
      assertEquals(
          orderBy(nested(ArrowType.List.INSTANCE, storage)),
          orderBy(nested(ArrowType.List.INSTANCE, extension(storage))));
    }
  }

  private List<Integer> orderBy(Field key) {
    Field named = new Field("key", key.getFieldType(), key.getChildren());
    try (VectorSchemaRoot batch = batch(named, 0, 100);
        IntVector order =
            sorter.argsort(List.of(batch), List.of(SortKey.descending("key")), allocator)) {
      return IntStream.range(0, 100).mapToObj(order::get).toList();
    }
  }

  @Test
  void runEndEncodingIsRefusedAtAnyDepthButDoesNotHinderAnArgsort() {
    Field runs =
        nested(ArrowType.RunEndEncoded.INSTANCE, Field.notNullable("ends", INT.getType()), TEXT);
    for (Field payload :
        List.of(
            runs,
            new Field("outer", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(runs)))) {
      try (VectorSchemaRoot batch =
              VectorSchemaRoot.create(new Schema(List.of(INT, payload)), allocator);
          IntVector order = sorter.argsort(List.of(batch), BY_INT, allocator)) {
        assertEquals(0, order.getValueCount());
        var error =
            assertThrows(
                IllegalArgumentException.class,
                () -> sorter.sort(List.of(batch), BY_INT, allocator));
        assertEquals(
            "batches: the column '%s' has run-end encoding, so decode it first"
                .formatted(payload.getName()),
            error.getMessage());
      }
    }
  }
}
