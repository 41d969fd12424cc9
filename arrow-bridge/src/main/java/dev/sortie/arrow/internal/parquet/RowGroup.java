package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.NativeBuffer;
import dev.sortie.kernels.internal.cpu.parquet.CpuPageEncoder;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageSink;
import dev.sortie.kernels.internal.parquet.RowSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The pages and dictionaries of one row group, on the heap. One thread uses it at a time. */
public final class RowGroup implements PageSink {
  /** About what a page's header adds in the file. */
  private static final int HEADER_BYTES = 24;

  /** About what a page's objects take, beyond its body and its bounds. */
  private static final int PAGE_OBJECT_BYTES = 200;

  private final FileLayout layout;
  private final NativeBuffer buffer;
  private final List<ChunkDictionary> dictionaries = new ArrayList<>();
  private final List<List<StoredPage>> chunks = new ArrayList<>();
  private final long[] columnStoredBytes;
  private final long[] columnPlainBits;
  private long pageCount;
  private long bodyBytes;

  private long boundBytes;

  /** A dictionary page's compressed body. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record StoredDictionary(byte[] body, int rawBytes, int entries) {}

  /** It compresses in the buffer, which stays the caller's. */
  RowGroup(FileLayout layout, NativeBuffer buffer) {
    this.layout = layout;
    this.buffer = buffer;
    columnStoredBytes = new long[layout.pages().columns().size()];
    columnPlainBits = new long[columnStoredBytes.length];
    for (LeafColumn column : layout.pages().columns()) {
      dictionaries.add(new ChunkDictionary(column, layout.dictionaries()));
      chunks.add(new ArrayList<>());
    }
  }

  /** Another row group, of only these rows. */
  RowGroup trialOf(RowSlice rows) {
    RowGroup trial = new RowGroup(layout, buffer);
    try (CpuPageEncoder encoder = new CpuPageEncoder(layout.pages())) {
      encoder.add(rows, trial.dictionaries, trial);
      encoder.endPages(trial);
    }
    return trial;
  }

  List<ChunkDictionary> dictionaries() {
    return dictionaries;
  }

  @Override
  public void accept(int column, EncodedPage page) {
    PageCompressor compressor = layout.compressor();
    byte[] body =
        page.compressed() || compressor == null
            ? toHeap(page.address(), page.storedBytes())
            : compress(compressor, column, page.address(), page.rawBytes(), 0);
    var summary = LongBounds.shorten(page.summary(), layout.boundBytes());
    chunks.get(column).add(new StoredPage(body, page.rawBytes(), page.usesDictionary(), summary));
    pageCount++;
    bodyBytes += body.length;
    columnStoredBytes[column] += HEADER_BYTES + body.length;
    LeafColumn leaf = layout.pages().columns().get(column);
    long fixedBits =
        leaf.conversion() == Conversion.BOOLEAN
            ? 1
            : 8 * (leaf.plainWidth() == 0 ? 4 : leaf.plainWidth());
    columnPlainBits[column] += summary.values() * fixedBits + 8 * summary.valueBytes();
    boundBytes += summary.min().length + summary.max().length;
  }

  public List<StoredPage> pages(int column) {
    return chunks.get(column);
  }

  /** Empty if no page uses one. */
  public Optional<StoredDictionary> dictionary(int column) {
    ChunkDictionary dictionary = dictionaries.get(column);
    if (dictionary.count() == 0) {
      return Optional.empty();
    }
    int bytes = dictionary.bytes();
    PageCompressor compressor = layout.compressor();
    long raw =
        buffer.reserve(bytes + (compressor == null ? 0 : compressor.maxCompressedBytes(bytes)), 0);
    Memory.copy(dictionary.entries(), 0, raw, bytes);
    byte[] body =
        compressor == null
            ? toHeap(raw, bytes)
            : compress(compressor, PageCompressor.DICTIONARY, raw, bytes, bytes);
    return Optional.of(new StoredDictionary(body, bytes, dictionary.count()));
  }

  /** Leaves the start of the buffer alone. */
  private byte[] compress(
      PageCompressor compressor, int column, long raw, int bytes, int usedBytes) {
    long to = buffer.reserve(usedBytes + compressor.maxCompressedBytes(bytes), 0) + usedBytes;
    return toHeap(to, compressor.compress(column, raw, bytes, to));
  }

  private static byte[] toHeap(long address, int bytes) {
    byte[] copy = new byte[bytes];
    Memory.copy(address, copy, 0, bytes);
    return copy;
  }

  long pageCount() {
    return pageCount;
  }

  /** What its data pages will take in the file. */
  long storedBytes() {
    return bodyBytes + HEADER_BYTES * pageCount;
  }

  long storedBytes(int column) {
    return columnStoredBytes[column];
  }

  /** What a column's values would take with no dictionary and no compression. */
  long plainBytes(int column) {
    return columnPlainBits[column] / 8;
  }

  long heldBytes() {
    long bytes = bodyBytes + boundBytes + PAGE_OBJECT_BYTES * pageCount;
    for (ChunkDictionary dictionary : dictionaries) {
      bytes += dictionary.heldBytes();
    }
    return bytes;
  }

  /** Refuses to let a column that has lost or gained a row reach the file. */
  void requireRows(long rows) {
    for (int column = 0; column < chunks.size(); column++) {
      long found = 0;
      for (StoredPage page : chunks.get(column)) {
        found += page.summary().rows();
      }
      if (found != rows) {
        throw new IllegalStateException(
            "Column " + column + " has " + found + " of its row group's " + rows + " rows");
      }
    }
  }
}
