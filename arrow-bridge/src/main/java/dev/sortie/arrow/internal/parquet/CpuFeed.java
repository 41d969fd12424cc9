package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.cpu.parquet.CpuPageEncoder;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.RowSlice;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Encodes rows on the task's thread, a few at a time, so that they are still in the cache. */
final class CpuFeed implements EncoderFeed {
  private static final int SHARED_PIECE_BYTES = 64 << 10;

  private final StagedRows staged = new StagedRows();
  private final CpuPageEncoder encoder;
  private final RowGroupMemory memory;
  private final WriteStatistics statistics;
  private @Nullable RowGroup group;

  CpuFeed(PageLayout layout, RowGroupMemory memory, WriteStatistics statistics) {
    this.memory = memory;
    encoder = new CpuPageEncoder(layout);
    this.statistics = statistics;
  }

  @Override
  public void start(RowGroup next) {
    group = next;
  }

  @Override
  public boolean hasRoom(int rowBytes) {
    return staged.count() < CpuPageEncoder.PIECE_ROWS
        && staged.bytes() < (memory.isShared() ? SHARED_PIECE_BYTES : encoder.pieceBytes());
  }

  @Override
  public long append(int rowBytes) {
    return staged.append(rowBytes);
  }

  @Override
  public void advance(int rowBytes) {
    if (staged.count() > 0) {
      add(staged.drain());
    }
    if (memory.isShared()) {
      encoder.trim();
      staged.trim(4 * SHARED_PIECE_BYTES);
    }
  }

  /** Takes rows that lie elsewhere, while it has none staged. */
  void add(RowSlice rows) {
    count(open -> encoder.add(rows, open.dictionaries(), open));
  }

  @Override
  public long pendingBytes() {
    return encoder.openBytes();
  }

  @Override
  public long heldBytes() {
    return Objects.requireNonNull(group).heldBytes() + encoder.heldBytes() + staged.heldBytes();
  }

  @Override
  public void endPages() {
    advance(0);
    count(encoder::endPages);
    encoder.close();
  }

  private void count(Consumer<RowGroup> work) {
    RowGroup open = Objects.requireNonNull(group);
    long start = System.nanoTime();
    long pagesBefore = open.pageCount();
    work.accept(open);
    statistics.encodeNanos += System.nanoTime() - start;
    statistics.pagesOnCpu += open.pageCount() - pagesBefore;
  }

  @Override
  public void close() {
    encoder.close();
    staged.close();
  }
}
