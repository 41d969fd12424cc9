package dev.sortie.internal.vectors;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.DictionaryBuilder;
import java.util.Arrays;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * What the ids of a vector's dictionary have turned out to mean: ids in a batch's dictionary, or
 * else values. Spark makes a new array each time it decodes one.
 */
final class VectorDictionary {
  /** By the vector's id: 0, or else one more than the batch's id, or a span. */
  private long[] meanings = new long[0];

  private boolean givesIds;
  private int[] knownIds = new int[16];
  private int known;
  private byte[] bytes = new byte[0];
  private int used;

  /** Comes before each use. Spark does not say when a dictionary changes, so any new vector may. */
  void open(boolean isNewVector, boolean forIds) {
    if (isNewVector || forIds != givesIds) {
      while (known > 0) {
        meanings[knownIds[--known]] = 0;
      }
      used = 0;
    }
    givesIds = forIds;
  }

  /** The id in the batch's dictionary, or -1 if that is full. */
  int translate(int id, ColumnVector vector, int row, DictionaryBuilder batch) {
    long meaning = meaningOf(id);
    return (int) (meaning != 0 ? meaning : learn(id, idOf(vector.getUTF8String(row), batch) + 1L))
        - 1;
  }

  static int idOf(UTF8String value, DictionaryBuilder dictionary) {
    return value.getBaseObject() instanceof byte[] bytes
        ? dictionary.idOf(
            bytes, (int) (value.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET), value.numBytes())
        : dictionary.idOf(value.getBytes(), 0, value.numBytes());
  }

  /** The value's address within {@link #bytes} in the high half, and its length in the low. */
  long span(int id, ColumnVector vector, int row) {
    long meaning = meaningOf(id);
    return meaning != 0 ? meaning : learn(id, keep(vector.getUTF8String(row)));
  }

  byte[] bytes() {
    return bytes;
  }

  private long meaningOf(int id) {
    return id < meanings.length ? meanings[id] : 0;
  }

  private long learn(int id, long meaning) {
    if (id >= meanings.length) {
      meanings = Arrays.copyOf(meanings, 2 * id + 16);
    }
    if (known == knownIds.length) {
      knownIds = Arrays.copyOf(knownIds, 2 * known);
    }
    knownIds[known++] = id;
    meanings[id] = meaning;
    return meaning;
  }

  private long keep(UTF8String value) {
    int length = value.numBytes();
    if (length > bytes.length - used - Batch.EXCESS_BYTES) {
      Batch.checkRowBytes(length);
      bytes = Arrays.copyOf(bytes, 2 * used + length + Batch.EXCESS_BYTES);
    }
    long address = Platform.BYTE_ARRAY_OFFSET + (long) used;
    value.writeToMemory(bytes, address);
    used += length;
    return address << 32 | length;
  }
}
