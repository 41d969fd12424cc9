package dev.sortie.arrow.internal.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.NativeBuffer;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.EncodedRowGroup;
import dev.sortie.kernels.internal.parquet.FieldType;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.PageSink;
import dev.sortie.kernels.internal.parquet.RowBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** An uncompressed file whose row groups are decoded, and checked against the rows written. */
final class CheckedFile implements AutoCloseable {
  final List<Long> groupRows = new ArrayList<>();

  /** Of the first column. */
  final List<Integer> pageRows = new ArrayList<>();

  private final FieldType type;
  private final PageLayout layout;
  private final FileEncoder encoder;
  private final List<Object> unchecked = new ArrayList<>();

  CheckedFile(WriteTask task, FieldType type, int pageRows, long rowGroupBytes) {
    this(task, type, pageRows, 1 << 20, rowGroupBytes);
  }

  CheckedFile(WriteTask task, FieldType type, int pageRows, int pageBytes, long rowGroupBytes) {
    this.type = type;
    layout = new PageLayout(type.leaves(), pageRows, pageBytes, 1 << 20, false);
    int unlimited = Integer.MAX_VALUE;
    encoder =
        new FileEncoder(
            new FileLayout(layout, true, null, rowGroupBytes, unlimited, 100, 10_000, unlimited),
            task,
            this::check);
  }

  void write(int rows, Random random) {
    for (Object row : new EncodedRowGroup(type, layout, true).draw(rows, random)) {
      byte[] bytes = RowBytes.of(type, row);
      Memory.copy(bytes, 0, encoder.append(bytes.length), bytes.length);
      unchecked.add(row);
    }
  }

  long bufferedBytes() {
    return encoder.bufferedBytes();
  }

  void finish() {
    encoder.finish();
    assertEquals(0, unchecked.size(), "rows in no row group");
  }

  private long check(RowGroup group, long rows) {
    EncodedRowGroup expected = new EncodedRowGroup(type, layout, true);
    expected.encode((slice, dictionaries, sink) -> replay(group, dictionaries, sink), unchecked);
    expected.check();
    unchecked.clear();
    groupRows.add(rows);
    group.pages(0).forEach(page -> pageRows.add(page.summary().rows()));
    return Long.MAX_VALUE;
  }

  private static void replay(RowGroup group, List<ChunkDictionary> dictionaries, PageSink sink) {
    try (NativeBuffer buffer = new NativeBuffer()) {
      for (int column = 0; column < dictionaries.size(); column++) {
        ChunkDictionary made = group.dictionaries().get(column);
        dictionaries.get(column).append(copy(made.entries(), buffer), made.bytes());
        if (!made.isOpen()) {
          dictionaries.get(column).close();
        }
        for (StoredPage page : group.pages(column)) {
          long body = copy(page.body(), buffer);
          int bytes = page.rawBytes();
          sink.accept(
              column,
              new EncodedPage(body, bytes, bytes, false, page.usesDictionary(), page.summary()));
        }
      }
    }
  }

  private static long copy(byte[] bytes, NativeBuffer buffer) {
    Memory.copy(bytes, 0, buffer.reserve(bytes.length, 0), bytes.length);
    return buffer.address();
  }

  @Override
  public void close() {
    encoder.close();
  }
}
