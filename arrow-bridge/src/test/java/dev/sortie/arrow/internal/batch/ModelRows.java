package dev.sortie.arrow.internal.batch;

import dev.sortie.arrow.internal.external.ExternalSorter;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;

/** Rows as plain lists of little-endian hex strings or nulls, ordered by plain Java. */
public record ModelRows(SortSchema schema, List<List<String>> rows) {
  private static final HexFormat HEX = HexFormat.of();

  /** The last column is the row's number, which shows the order of ties. */
  public static ModelRows random(Random random, int rows) {
    List<ColumnType> types = new ArrayList<>();
    for (int i = random.nextInt(5); i >= 0; i--) {
      types.add(random.nextInt(3) == 0 ? ColumnType.BYTES : pick(random, ColumnType.values()));
    }
    List<KeyColumn> keys = new ArrayList<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      int column = random.nextInt(types.size());
      keys.add(
          new KeyColumn(
              column, types.get(column).kind(), random.nextBoolean(), random.nextBoolean()));
    }
    return random(random, rows, types, keys);
  }

  public static ModelRows random(
      Random random, int count, List<ColumnType> types, List<KeyColumn> keys) {
    List<List<String>> rows = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      rows.add(new ArrayList<>());
    }
    for (ColumnType type : types) {
      double nullRate = pick(random, new Double[] {0.0, 0.0, 0.001, 0.3});
      String[] values = new String[pick(random, new Integer[] {1, 3, 200, count + 1})];
      int liveBytes = 1 + random.nextInt(16);
      Arrays.setAll(values, i -> value(random, type, liveBytes));
      rows.forEach(row -> row.add(random.nextDouble() < nullRate ? null : pick(random, values)));
    }
    for (int row = 0; row < count; row++) {
      rows.get(row).add(HEX.toHexDigits(Integer.reverseBytes(row)));
    }
    List<ColumnType> all = new ArrayList<>(types);
    all.add(ColumnType.INT32);
    return new ModelRows(new SortSchema(all, all.size(), keys), rows);
  }

  private static String value(Random random, ColumnType type, int liveBytes) {
    byte[] bytes =
        new byte[type == ColumnType.BYTES ? random.nextInt(4 * liveBytes) : type.width()];
    random.nextBytes(bytes);
    Arrays.fill(bytes, Math.min(liveBytes, bytes.length), bytes.length, (byte) -random.nextInt(2));
    return HEX.formatHex(bytes);
  }

  private static <T> T pick(Random random, T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  public List<List<String>> sorted() {
    return rows.stream().sorted(comparator()).toList();
  }

  public Comparator<List<String>> comparator() {
    Comparator<List<String>> order = Comparator.comparingInt(List::size);
    for (KeyColumn key : schema.keys()) {
      Comparator<String> values = comparator(schema.columns().get(key.column()));
      values = key.descending() ? values.reversed() : values;
      order =
          order.thenComparing(
              row -> row.get(key.column()),
              key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
    }
    return order;
  }

  private static Comparator<String> comparator(ColumnType type) {
    return switch (type.kind()) {
      case BYTES -> Comparator.naturalOrder();
      case FLOAT -> Comparator.comparingDouble(ModelRows::floating);
      case UNSIGNED -> Comparator.comparing(hex -> new BigInteger(1, bigEndian(hex)));
      case SIGNED -> Comparator.comparing(hex -> new BigInteger(bigEndian(hex)));
    };
  }

  private static double floating(String hex) {
    ByteBuffer bytes = ByteBuffer.wrap(HEX.parseHex(hex)).order(ByteOrder.LITTLE_ENDIAN);
    return 0.0 + (bytes.remaining() == 4 ? bytes.getFloat() : bytes.getDouble());
  }

  private static byte[] bigEndian(String hex) {
    byte[] little = HEX.parseHex(hex);
    byte[] big = new byte[little.length];
    for (int i = 0; i < big.length; i++) {
      big[i] = little[big.length - 1 - i];
    }
    return big;
  }

  public void feed(BufferAllocator allocator, int batchRows, Consumer<BatchView> sink) {
    try (Batch batch = new Batch(schema.columns(), allocator)) {
      int step = Math.min(batchRows, batch.capacity());
      for (int from = 0; from < rows.size(); from += step) {
        List<List<String>> part = rows.subList(from, Math.min(rows.size(), from + step));
        for (int column = 0; column < schema.columns().size(); column++) {
          write(part, batch, column);
        }
        sink.accept(batch.view(part.size()));
      }
    }
  }

  private void write(List<List<String>> part, Batch batch, int column) {
    int width = schema.columns().get(column).width();
    KeyBytes variable = width == 0 ? new KeyBytes(batch, column) : null;
    Memory.fill(batch.validity(column), (part.size() + 7) / 8, (byte) 0);
    for (int row = 0; row < part.size(); row++) {
      String hex = part.get(row).get(column);
      byte[] value = hex == null ? new byte[width] : HEX.parseHex(hex);
      long bits = batch.validity(column) + row / 8;
      Memory.putByte(bits, (byte) (Memory.getByte(bits) | (hex == null ? 0 : 1 << (row % 8))));
      if (variable != null) {
        variable.putLast(value);
        variable.endRow();
      } else {
        Memory.copy(value, 0, batch.values(column) + (long) width * row, width);
      }
    }
  }

  /** Reads Spark's rows. */
  public List<List<String>> read(RowBatch batch) {
    ByteBuffer bytes = ByteBuffer.wrap(batch.data()).order(ByteOrder.LITTLE_ENDIAN);
    int fields = schema.rowColumns();
    List<List<String>> read = new ArrayList<>();
    for (int row = 0; row < batch.rows(); row++) {
      int start = batch.start(row);
      List<String> values = new ArrayList<>();
      for (int field = 0; field < fields; field++) {
        boolean isNull = (bytes.get(start + field / 8) >> (field % 8) & 1) != 0;
        int slot = start + (fields + 63) / 64 * 8 + 8 * field;
        values.add(
            isNull
                ? null
                : value(batch.data(), bytes, start, slot, schema.columns().get(field).width()));
      }
      read.add(values);
    }
    return read;
  }

  private static String value(byte[] data, ByteBuffer row, int start, int slot, int width) {
    if (width > 0 && width <= 8) {
      return HEX.formatHex(data, slot, slot + width);
    }
    int from = start + row.getInt(slot + 4);
    String hex = HEX.formatHex(data, from, from + row.getInt(slot));
    return width == 0
        ? hex
        : HEX.formatHex(bigEndian(hex))
            + (row.get(from) < 0 ? "ff" : "00").repeat(width - hex.length() / 2);
  }

  public List<List<String>> read(RowSource source) {
    List<List<String>> read = new ArrayList<>();
    RowBatch batch = new RowBatch();
    while (source.hasNext()) {
      source.next(batch);
      read.addAll(read(batch));
    }
    return read;
  }

  /** Ends the sort's input, and reads its rows. */
  public List<List<String>> finish(ExternalSorter sorter) {
    sorter.finish();
    return read(sorter);
  }
}
