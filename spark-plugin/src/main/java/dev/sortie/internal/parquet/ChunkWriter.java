package dev.sortie.internal.parquet;

import dev.sortie.arrow.internal.parquet.RowGroup;
import dev.sortie.arrow.internal.parquet.StoredPage;
import dev.sortie.internal.compat.ParquetCalls;
import dev.sortie.internal.compat.ParquetLibrary;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageSummary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands the row groups of one file to a copy of parquet-java, a column at a time. */
public final class ChunkWriter {
  static final String VERSION_KEY = "sortie.version";
  static final String VERSION = "0.1.0";

  private final FileTemplate template;
  private final ParquetCalls calls;
  private final Destination destination;
  private final List<?> columns;
  private @Nullable Object file;

  /**
   * A file, in the terms of the library that will write it.
   *
   * @param schema its {@code MessageType}
   * @param started gives its {@code ParquetFileWriter}, and is not asked until that is needed
   * @param abandon leaves it without a footer, or does nothing if it was never started
   */
  public record Destination(
      ParquetLibrary library,
      Object schema,
      Map<String, String> footerKeys,
      Supplier<Object> started,
      AutoCloseable abandon) {}

  ChunkWriter(FileTemplate template, Destination destination) {
    this.template = template;
    this.destination = destination;
    calls = destination.library.calls();
    columns = calls.columns(destination.schema);
  }

  private Object file() {
    if (file == null) {
      file = destination.started.get();
    }
    return file;
  }

  /** Returns the most bytes that the next row group should have. */
  long write(RowGroup group, long rows) {
    calls.startBlock(file(), rows);
    for (int column = 0; column < columns.size(); column++) {
      writeChunk(group, column);
    }
    return calls.endBlock(file());
  }

  private void writeChunk(RowGroup group, int column) {
    long entries = 0;
    for (StoredPage page : group.pages(column)) {
      entries += page.summary().entries();
    }
    calls.startColumn(file(), columns.get(column), entries, template.codec);
    group.dictionary(column).ifPresent(page -> calls.writeDictionary(file(), page));
    LeafColumn leaf = template.layout.pages().columns().get(column);
    ParquetCalls.DataPageWriter pages = calls.pageWriter(file(), columns.get(column), leaf);
    for (StoredPage page : group.pages(column)) {
      PageSummary summary = page.summary();
      pages.write(
          page,
          summary.values() == 0
              ? List.of()
              : List.of(value(leaf, summary.min()), value(leaf, summary.max())));
    }
    calls.endColumn(file());
  }

  private static Object value(LeafColumn leaf, byte[] bound) {
    ByteBuffer plain = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
    return switch (leaf.conversion()) {
      case BOOLEAN -> plain.get() != 0;
      case BYTE_TO_INT, SHORT_TO_INT, INT, LONG_TO_INT -> plain.getInt();
      case LONG, LONG_TO_THOUSANDS -> plain.getLong();
      case FLOAT -> plain.getFloat();
      case DOUBLE -> plain.getDouble();
      case MICROS_TO_INT96, BYTES, WIDE_DECIMAL -> bound;
    };
  }

  void end() {
    Map<String, String> keys = new HashMap<>(destination.footerKeys);
    keys.put(VERSION_KEY, VERSION);
    calls.end(file(), keys);
  }

  void abandon() throws Exception {
    destination.abandon.close();
  }
}
