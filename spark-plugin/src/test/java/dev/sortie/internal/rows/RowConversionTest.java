package dev.sortie.internal.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.loading.BatchLoader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** Rows come back from columns with exactly the bytes that Spark's own writer gives them. */
class RowConversionTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "a boolean, b byte, c short, d int, e long, f float, g double, h decimal(9,2),"
              + " i decimal(18,2), j decimal(38,2), k string, l binary, m array<int>, few string, fewAtFirst string");

  private final List<UnsafeRow> rows = randomRows();

  private static List<UnsafeRow> randomRows() {
    Random random = new Random(1);
    UnsafeProjection toUnsafe = UnsafeProjection.create(SCHEMA);
    List<UnsafeRow> rows = new ArrayList<>();
    for (int i = 0; i < 9000; i++) {
      byte[] bytes = new byte[random.nextInt(i % 1000 == 0 ? 900_000 : 130)];
      random.nextBytes(bytes);
      Object[] values = {
        random.nextBoolean(),
        (byte) random.nextInt(),
        (short) random.nextInt(),
        random.nextInt(),
        random.nextLong(),
        Float.intBitsToFloat(i % 2 == 0 ? 0x7FC00001 : random.nextInt()),
        i % 2 == 0 ? -0.0 : random.nextDouble(),
        decimal(random, 29, 9),
        decimal(random, 59, 18),
        decimal(random, 126, 38),
        UTF8String.fromBytes(bytes, 0, bytes.length / 3),
        bytes,
        new GenericArrayData(random.ints(i % 4).toArray()),
        UTF8String.fromString("x".repeat(i % 70)),
        UTF8String.fromString("value " + (i < 5000 ? i % 9 : i))
      };
      values[random.nextInt(values.length)] = null;
      rows.add(toUnsafe.apply(new GenericInternalRow(values)).copy());
    }
    return rows;
  }

  private static Decimal decimal(Random random, int maxBits, int precision) {
    BigInteger magnitude = new BigInteger(random.nextInt(maxBits + 1), random);
    return Decimal.apply(
        new BigDecimal(random.nextBoolean() ? magnitude : magnitude.not(), 2), precision, 2);
  }

  static List<UnsafeRow> throughColumns(StructType schema, List<?> input) {
    List<Attribute> columns = List.copyOf(Scala.list(DataTypeUtils.toAttributes(schema)));
    RowLayout layout = new RowLayout(columns, List.of(), 0);
    BlockCodec codec = new BlockCodec(layout.schema());
    RowBatch decoded = new RowBatch();
    List<UnsafeRow> result = new ArrayList<>();
    try (RootAllocator allocator = new RootAllocator();
        BatchLoader loader =
            new BatchLoader(
                layout,
                0,
                allocator,
                batch ->
                    codec.encode(
                        batch,
                        Integer.MAX_VALUE,
                        (block, length) -> {
                          codec.decode(block, 0, decoded);
                          UnsafeRow row = new UnsafeRow(layout.fields());
                          for (int i = 0; i < decoded.rows(); i++) {
                            RowSourceIterator.point(row, decoded, i);
                            result.add(row.copy());
                          }
                          assertEquals(decoded.bytes(), BlockCodec.rowBytes(block));
                        }))) {
      for (Object item : input) {
        if (item instanceof ColumnarBatch batch) {
          loader.addBatch(batch);
        } else {
          loader.addRow((InternalRow) item);
        }
      }
      loader.flush();
    }
    return result;
  }

  @Test
  void fromRows() {
    assertEquals(rows, throughColumns(SCHEMA, rows));
  }

  @Test
  void fromVectorsOnAndOffTheHeap() {
    for (WritableColumnVector[] vectors :
        List.<WritableColumnVector[]>of(
            OnHeapColumnVector.allocateColumns(16, SCHEMA),
            OffHeapColumnVector.allocateColumns(16, SCHEMA))) {
      RowToColumnConverter converter = new RowToColumnConverter(SCHEMA);
      rows.forEach(row -> converter.convert(row, vectors));
      try (ColumnarBatch batch = new ColumnarBatch(vectors, rows.size())) {
        assertEquals(rows, throughColumns(SCHEMA, List.of(batch)));
      }
    }
  }
}
