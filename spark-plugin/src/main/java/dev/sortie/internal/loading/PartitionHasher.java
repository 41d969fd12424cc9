package dev.sortie.internal.loading;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.DictionaryBuilder;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.HashExpression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Finds a hash exchange's partitions from a batch's columns, by Spark's own hash functions. That
 * takes no row and no generated code.
 */
final class PartitionHasher {
  private static final int SEED = 42;

  /** The types that it takes, each with a value on which another way to hash it would differ. */
  private static final Map<DataType, Object> SAMPLES =
      Map.of(
          DataTypes.IntegerType,
          -7,
          DataTypes.DateType,
          -7,
          DataTypes.LongType,
          -7L << 40,
          DataTypes.TimestampType,
          -7L << 40,
          DataTypes.StringType,
          UTF8String.fromString("A b \u00e9 "));

  private final List<BoundReference> keys;
  private final int partitions;

  private PartitionHasher(List<BoundReference> keys, int partitions) {
    this.keys = keys;
    this.partitions = partitions;
  }

  /** Null unless the layout's only hidden column is a partition by such a hash of plain columns. */
  static @Nullable PartitionHasher of(RowLayout layout) {
    if (!(layout.hidden.size() == 1
        && layout.hidden.get(0) instanceof Pmod id
        && id.right() instanceof Literal count
        && count.value() instanceof Integer partitions
        && partitions > 0
        && id.left() instanceof HashExpression<?>)) {
      return null;
    }
    List<Expression> hashed = Scala.list(id.left().children());
    if (!hashed.stream()
        .allMatch(key -> key instanceof BoundReference && SAMPLES.containsKey(key.dataType()))) {
      return null;
    }
    var ours =
        new PartitionHasher(hashed.stream().map(BoundReference.class::cast).toList(), partitions);
    return ours.agreesWith(id.left(), layout.fields()) ? ours : null;
  }

  /** Spark's versions name their hash differently, and it could have any seed. */
  private boolean agreesWith(Expression sparksHash, int fields) {
    Object[] row = new Object[fields];
    int hash = SEED;
    for (BoundReference key : keys) {
      Object value = SAMPLES.get(key.dataType());
      row[key.ordinal()] = value;
      if (value instanceof UTF8String binary) {
        hash =
            Murmur3_x86_32.hashUnsafeBytes(
                binary.getBaseObject(), binary.getBaseOffset(), binary.numBytes(), hash);
      } else if (value instanceof Long number) {
        hash = Murmur3_x86_32.hashLong(number, hash);
      } else if (value instanceof Integer number) {
        hash = Murmur3_x86_32.hashInt(number, hash);
      }
    }
    return Integer.valueOf(hash).equals(sparksHash.eval(new GenericInternalRow(row)));
  }

  /** Fills a column of the batch, whose columns before it are full. */
  void write(Batch batch, int rows, int column) {
    long hashes = batch.values(column);
    for (int i = 0; i < rows; i++) {
      Platform.putInt(null, hashes + 4L * i, SEED);
    }
    for (BoundReference key : keys) {
      Object sample = SAMPLES.get(key.dataType());
      if (sample instanceof UTF8String) {
        addBinaries(batch, key.ordinal(), rows, hashes);
      } else {
        addNumbers(batch, key.ordinal(), sample instanceof Long, rows, hashes);
      }
    }
    for (long at = hashes; at < hashes + 4L * rows; at += 4) {
      Platform.putInt(null, at, Math.floorMod(Platform.getInt(null, at), partitions));
    }
    Platform.setMemory(batch.validity(column), (byte) -1, (rows + 63) / 64 * 8L);
  }

  private static boolean hasValue(long validity, int row) {
    return (Platform.getByte(null, validity + (row >>> 3)) >>> (row & 7) & 1) != 0;
  }

  private static void addNumbers(Batch batch, int key, boolean areLong, int rows, long hashes) {
    long validity = batch.validity(key);
    long values = batch.values(key);
    for (int i = 0; i < rows; i++) {
      if (hasValue(validity, i)) {
        int hash = Platform.getInt(null, hashes + 4L * i);
        Platform.putInt(
            null,
            hashes + 4L * i,
            areLong
                ? Murmur3_x86_32.hashLong(Platform.getLong(null, values + 8L * i), hash)
                : Murmur3_x86_32.hashInt(Platform.getInt(null, values + 4L * i), hash));
      }
    }
  }

  private static void addBinaries(Batch batch, int key, int rows, long hashes) {
    DictionaryBuilder dictionary = batch.dictionary(key);
    long validity = batch.validity(key);
    long ids = batch.offsets(key);
    long offsets = dictionary == null ? ids : dictionary.offsets();
    long binaries = dictionary == null ? batch.values(key) : dictionary.binaries();
    for (int i = 0; i < rows; i++) {
      if (hasValue(validity, i)) {
        long entry =
            offsets + 4L * (dictionary == null ? i : Platform.getShort(null, ids + 2L * i));
        int start = Platform.getInt(null, entry);
        int length = Platform.getInt(null, entry + 4) - start;
        int hash = Platform.getInt(null, hashes + 4L * i);
        Platform.putInt(
            null,
            hashes + 4L * i,
            Murmur3_x86_32.hashUnsafeBytes(null, binaries + start, length, hash));
      }
    }
  }
}
