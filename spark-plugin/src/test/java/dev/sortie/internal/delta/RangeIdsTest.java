package dev.sortie.internal.delta;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.internal.sampling.ColumnRanges;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class RangeIdsTest {
  @Test
  void countsTheBoundsBelowAValue() {
    check(DataTypes.DateType, i -> i - 5);
    check(DataTypes.LongType, i -> (i - 5L) << 40);
    check(DataTypes.DoubleType, i -> i - 5.5);
    check(DataTypes.StringType, i -> UTF8String.fromString("k" + (100 + i)));
  }

  /** The bounds are the values at odd places. */
  private static void check(DataType type, IntFunction<Object> ascending) {
    var column = DataTypeUtils.toAttribute(new StructField("c", type, true, Metadata.empty()));
    var toUnsafe = UnsafeProjection.create(new DataType[] {type});
    for (int count = 0; count < 10; count++) {
      List<UnsafeRow> bounds =
          IntStream.range(0, count)
              .mapToObj(i -> toUnsafe.apply(row(ascending.apply(2 * i + 1))).copy())
              .toList();
      var lookup = new RangeIds(new ColumnRanges.Division(column, count + 1).order(), bounds);
      assertEquals(0, lookup.getPartition(row(null)));
      for (int i = 0; i <= 2 * count; i++) {
        assertEquals(i / 2, lookup.getPartition(row(ascending.apply(i))), type + " " + i);
      }
    }
  }

  private static InternalRow row(Object value) {
    return new GenericInternalRow(new Object[] {value});
  }
}
