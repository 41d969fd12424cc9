package dev.sortie.internal.rows;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Rows on their way to the driver, as plain bytes, which every serializer takes with nothing to
 * register.
 */
public final class PackedRows {
  private PackedRows() {}

  /** The rows must be {@link UnsafeRow}s. */
  public static RDD<byte[]> pack(RDD<InternalRow> rows) {
    return Scala.mapPartitions(
        rows, byte[].class, (index, some) -> some.map(row -> ((UnsafeRow) row).copy().getBytes()));
  }

  public static UnsafeRow unpack(byte[] bytes, int fields) {
    UnsafeRow row = new UnsafeRow(fields);
    row.pointTo(bytes, bytes.length);
    return row;
  }

  public static List<UnsafeRow> collect(RDD<InternalRow> rows, int fields) {
    return Scala.collect(pack(rows), IntStream.range(0, rows.getNumPartitions())).stream()
        .map(bytes -> unpack(bytes, fields))
        .toList();
  }
}
