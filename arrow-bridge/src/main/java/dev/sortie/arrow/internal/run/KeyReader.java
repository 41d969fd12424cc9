package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.KeyDecoder;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.ColumnLookup;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table of the keys of a run's rows, key i in column i. A key that is a field is read from
 * the row, and any other from its column of the row's block.
 */
final class KeyReader {
  /** Up to here, a loop is quicker than a call to the JVM's copy. */
  private static final int SHORT_BYTES = 64;

  private final List<KeySource> sources = new ArrayList<>();
  private final List<Integer> storedWidths = new ArrayList<>();
  private final List<KeySource> binaries;
  private final KeyDecoder decoder;
  private final int nullBitsBytes;
  private int maxBinaryBytes = Integer.MAX_VALUE;

  /** A key's field of the row, or else its column of the block. */
  private record KeySource(int width, boolean isField, int index) {}

  KeyReader(SortSchema schema) {
    for (KeyColumn key : schema.keys()) {
      int width = schema.columns().get(key.column()).width();
      if (schema.isReadFromRow(key)) {
        sources.add(new KeySource(width, true, key.column()));
      } else {
        sources.add(new KeySource(width, false, storedWidths.size()));
        storedWidths.add(width);
      }
    }
    binaries = sources.stream().filter(source -> source.width == Column.VARIABLE).toList();
    decoder = new KeyDecoder(schema.onlyKeys().blockSchema());
    nullBitsBytes = schema.blockSchema().nullBitsBytes();
  }

  /** The columns that blocks have before their rows. */
  BlockSchema storedKeys() {
    return new BlockSchema(storedWidths, 0);
  }

  /** From now on, it reads only the start of each binary. */
  void cutBinariesAt(int bytes) {
    maxBinaryBytes = bytes;
  }

  private boolean cutsBinaries() {
    return maxBinaryBytes != Integer.MAX_VALUE;
  }

  long tableBytes(long rows, long binaryBytes) {
    return decoder.tableBytes(
        rows,
        cutsBinaries()
            ? Math.min(binaryBytes, rows * binaries.size() * maxBinaryBytes)
            : binaryBytes);
  }

  /** The heap for each row that reading some of a run's rows takes. */
  long lookupBytes() {
    return ColumnLookup.BINARY_ROW_BYTES
        * binaries.stream().filter(binary -> !binary.isField).count();
  }

  long binaryBytes(RunBlocks run, long[] spans, int from, int to) {
    long bytes = 0;
    for (KeySource binary : binaries) {
      ColumnLookup[] lookups = binary.isField ? null : run.lookups(binary.index);
      for (int i = from; i < to; i++) {
        bytes += (int) binary(run, binary.index, lookups, spans[i]);
      }
    }
    return bytes;
  }

  /**
   * Lays the table out from an address on.
   *
   * @param spans in native memory
   * @param isWhole whether those are all of the run's, ascending
   */
  Table read(RunBlocks run, long spans, int count, boolean isWhole, long address) {
    decoder.startAt(address);
    Column[] columns = new Column[sources.size()];
    // A binary's size is known only once it is copied, so a pass takes at most one, as its last.
    List<Gathering> pass = new ArrayList<>();
    List<Integer> gatheredBinaries = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      KeySource key = sources.get(i);
      boolean isBinary = key.width == Column.VARIABLE;
      if (!key.isField && isWhole && !(isBinary && cutsBinaries())) {
        columns[i] = decoder.column(run.blocks, key.index, key.width, count);
      } else if (isBinary) {
        gatheredBinaries.add(i);
      } else {
        pass.add(new Gathering(run, i, count));
      }
    }
    for (int binary : gatheredBinaries) {
      pass.add(new Gathering(run, binary, count));
      gather(pass, spans, count, columns);
    }
    gather(pass, spans, count, columns);
    return new Table(count, List.of(columns));
  }

  /** Reads all the keys of a few rows while those are in the cache, and empties the pass. */
  private static void gather(List<Gathering> pass, long spans, int count, Column[] columns) {
    for (int from = 0; from < count && !pass.isEmpty(); from += Long.SIZE) {
      for (int i = 0; i < pass.size(); i++) {
        pass.get(i).add(spans, from, Math.min(Long.SIZE, count - from));
      }
    }
    pass.forEach(key -> columns[key.column] = key.finish(count));
    pass.clear();
  }

  /** One key's column in the making. */
  private final class Gathering {
    final RunBlocks run;
    final int column;
    final KeySource key;
    final ColumnLookup @Nullable [] lookups;
    final boolean isBinary;
    final long validity;
    final long offsets;
    final long values;
    int end;
    long anyNulls;

    Gathering(RunBlocks run, int column, int count) {
      this.run = run;
      this.column = column;
      key = sources.get(column);
      lookups = key.isField ? null : run.lookups(key.index);
      isBinary = key.width == Column.VARIABLE;
      validity = decoder.takeValidity(count);
      offsets = isBinary ? decoder.take(4L * (count + 1)) : 0;
      values = isBinary ? decoder.next() : decoder.take((long) key.width * count);
    }

    /** Up to one word of validity's rows. */
    void add(long spans, int from, int some) {
      long first = spans + 8L * from;
      long to = values + (long) key.width * from;
      long nulls;
      if (lookups != null) {
        nulls = readStored(lookups, key.width, first, some, to);
      } else if (isBinary) {
        nulls = readNulls(run, key.index, first, some);
      } else {
        nulls = readSlots(run, key, first, some, to);
      }
      if (isBinary) {
        end = copyBinaries(run, key.index, lookups, first, some, offsets + 4L * from, values, end);
      }
      Memory.putLong(validity + from / 8, ~nulls);
      anyNulls |= nulls;
    }

    Column finish(int count) {
      if (isBinary) {
        Memory.putInt(offsets + 4L * count, end);
        decoder.take(end);
      }
      return new Column(key.width, anyNulls == 0 ? 0 : validity, offsets, values);
    }
  }

  private static long nullBit(byte[] array, int row, int field) {
    return Memory.getLong(array, row + 8 * (field >>> 6)) >>> field & 1;
  }

  /** Its reads depend on nothing, so it also fetches the rows for the copy that follows. */
  private static long readNulls(RunBlocks run, int field, long spans, int count) {
    long nulls = 0;
    for (int i = 0; i < count; i++) {
      long span = Memory.getLong(spans + 8L * i);
      nulls |= nullBit(run.array(span), run.start(span), field) << i;
    }
    return nulls;
  }

  /** Returns a bit for each null. Each value overwrites the excess of the one before. */
  private long readSlots(RunBlocks run, KeySource key, long spans, int count, long to) {
    int field = key.index;
    int slot = nullBitsBytes + 8 * field;
    long width = key.width;
    long nulls = 0;
    for (int i = 0; i < count; i++) {
      long span = Memory.getLong(spans + 8L * i);
      byte[] array = run.array(span);
      int start = run.start(span);
      nulls |= nullBit(array, start, field) << i;
      Memory.putLong(to + width * i, Memory.getLong(array, start + slot));
    }
    return nulls;
  }

  /** The same from a block's column, of which it leaves out binaries. */
  private static long readStored(
      ColumnLookup[] lookups, long width, long spans, int count, long to) {
    long nulls = 0;
    for (int i = 0; i < count; i++) {
      long span = Memory.getLong(spans + 8L * i);
      ColumnLookup column = lookups[RunBlocks.block(span)];
      int row = RunBlocks.row(span);
      nulls |= column.nullBit(row) << i;
      if (width != Column.VARIABLE) {
        Memory.putLong(to + width * i, column.number(row));
      }
      if (width > Long.BYTES) {
        Memory.putLong(to + width * i + Long.BYTES, column.highHalf(row));
      }
    }
    return nulls;
  }

  /** Writes where each binary starts, and returns where the last ends. */
  private int copyBinaries(
      RunBlocks run,
      int field,
      ColumnLookup @Nullable [] lookups,
      long spans,
      int count,
      long offsets,
      long values,
      int end) {
    for (int i = 0; i < count; i++) {
      long span = Memory.getLong(spans + 8L * i);
      long binary = binary(run, field, lookups, span);
      byte[] array = run.array(span);
      int start = (int) (binary >>> 32);
      int length = (int) binary;
      Memory.putInt(offsets + 4L * i, end);
      if (length > SHORT_BYTES) {
        Memory.copy(array, start, values + end, length);
      } else {
        for (int at = 0; at < length; at += Long.BYTES) {
          Memory.putLong(values + end + at, Memory.getLong(array, start + at));
        }
      }
      end += length;
    }
    return end;
  }

  /** As {@link ColumnLookup#binary}. */
  private long binary(RunBlocks run, int field, ColumnLookup @Nullable [] lookups, long span) {
    long binary =
        lookups != null
            ? lookups[RunBlocks.block(span)].binary(RunBlocks.row(span))
            : binaryOfField(run.array(span), run.start(span), nullBitsBytes, field);
    return binary - Math.max(0, (int) binary - maxBinaryBytes);
  }

  /** The same for a row at an index. A null's slot is not trusted to be empty. */
  static long binaryOfField(byte[] array, int row, int nullBitsBytes, int field) {
    long slot = Memory.getLong(array, row + nullBitsBytes + 8 * field);
    return (slot & (nullBit(array, row, field) - 1)) + ((long) row << 32);
  }
}
