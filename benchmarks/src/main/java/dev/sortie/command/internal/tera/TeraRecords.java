package dev.sortie.command.internal.tera;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The Sort Benchmark's binary records: a key of 10 bytes, {@code 00 11}, the record's number in 32
 * hex digits, {@code 88 99 AA BB}, 12 random hex digits four times each, and {@code CC DD EE FF}.
 * The random bits are hashes of the number, so the keys are not gensort's.
 */
public final class TeraRecords {
  public static final String KEY = "key";

  static final int KEY_BYTES = 10;
  static final int VALUE_BYTES = 90;
  static final int BYTES = KEY_BYTES + VALUE_BYTES;
  static final StructType SCHEMA =
      new StructType().add(KEY, DataTypes.BinaryType).add("value", DataTypes.BinaryType);

  private TeraRecords() {}

  /**
   * Makes records numbered from zero.
   *
   * @param skewed makes the keys' logarithms uniform instead: half of the keys then start with four
   *     zero bytes, and one in 64 is the same key
   */
  public static Dataset<Row> generate(SparkSession spark, long rows, boolean skewed, int files) {
    JavaRDD<InternalRow> records =
        spark
            .range(0, rows, 1, files)
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .map(row -> record(row.getLong(0), skewed));
    return ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(records.rdd(), SCHEMA, false);
  }

  /** Hadoop's checksum files for a local disk would cost more than reading the records does. */
  static FileSystem fileSystem(Path path, Configuration hadoop) throws IOException {
    FileSystem files = path.getFileSystem(hadoop);
    return files instanceof LocalFileSystem local ? local.getRawFileSystem() : files;
  }

  private static InternalRow record(long number, boolean skewed) {
    long filler = XXH64.hashLong(number, 1);
    long head = XXH64.hashLong(number, 0) >>> (skewed ? filler >>> 58 : 0);
    ByteBuffer key = ByteBuffer.allocate(KEY_BYTES);
    key.putLong(head).putShort((short) XXH64.hashLong(head, 2));

    ByteBuffer value = ByteBuffer.allocate(VALUE_BYTES).putShort((short) 0x0011);
    Arrays.fill(value.array(), 2, 18, (byte) '0');
    value.position(18);
    for (int shift = 60; shift >= 0; shift -= 4) {
      value.put(hexDigit(number >>> shift));
    }
    value.putInt(0x8899AABB);
    for (int shift = 44; shift >= 0; shift -= 4) {
      value.putInt(hexDigit(filler >>> shift) * 0x01010101);
    }
    value.putInt(0xCCDDEEFF);
    return new GenericInternalRow(new Object[] {key.array(), value.array()});
  }

  private static byte hexDigit(long bits) {
    return (byte) "0123456789ABCDEF".charAt((int) bits & 15);
  }
}
