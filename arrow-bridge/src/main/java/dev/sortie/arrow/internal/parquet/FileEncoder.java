package dev.sortie.arrow.internal.parquet;

import dev.sortie.kernels.internal.NativeBuffer;

/**
 * Takes the rows of one file, and gives its row groups. It ends them where parquet-java would, or
 * earlier if memory is refused. After a failure it can only be closed.
 */
public final class FileEncoder implements AutoCloseable {
  /** Ending a smaller row group would free too little to be worth the harm to the file. */
  private static final long MIN_SHORT_GROUP_BYTES = 1 << 20;

  private final FileLayout layout;
  private final WriteTask task;
  private final RowGroupSink sink;
  private final NativeBuffer compressed = new NativeBuffer();
  private final CpuFeed cpu;
  private EncoderFeed feed;
  private boolean hasRows;
  private boolean isClosed;
  private RowGroup group;
  private long targetBytes;
  private long countedBytes;

  /** Of this row group, with the staged ones. */
  private long rows;

  private long nextCheckRows;

  public FileEncoder(FileLayout layout, WriteTask task, RowGroupSink sink) {
    this.layout = layout;
    this.task = task;
    this.sink = sink;
    cpu = new CpuFeed(layout.pages(), task.rowGroups(), task.statistics());
    feed = cpu;
    group = new RowGroup(layout, compressed);
    targetBytes = layout.rowGroupBytes();
    checkAt(layout.minCheckRows());
    task.rowGroups().addFiles(1);
  }

  /** Returns the native address to which the caller must copy the row before its next call. */
  public long append(int rowBytes) {
    if (!hasRows) {
      hasRows = true;
      feed = task.gpu().lend(layout.pages(), cpu, rowBytes).orElse(cpu);
      feed.start(group);
    } else if (rows >= nextCheckRows || !feed.hasRoom(rowBytes)) {
      advance(rowBytes);
    }
    rows++;
    return feed.append(rowBytes);
  }

  /**
   * What the open row group will take in the file, as parquet-java would count: its finished pages
   * as they are stored, and the others as plain values. It may end the row group.
   */
  public long bufferedBytes() {
    if (rows == 0) {
      return 0;
    }
    feed.calibrate();
    advance(0);
    return rows == 0 ? 0 : group.storedBytes() + feed.pendingBytes();
  }

  /** Returns only when the sink has had every row. */
  public void finish() {
    if (rows > 0) {
      endRowGroup();
    }
  }

  private void advance(int rowBytes) {
    feed.advance(rowBytes);
    long bytes = group.storedBytes() + feed.pendingBytes();
    if (isFull(bytes)) {
      endRowGroup();
    } else if (!countMemory() && bytes >= MIN_SHORT_GROUP_BYTES) {
      task.statistics().shortRowGroups++;
      endRowGroup();
    }
    if (task.rowGroups().isShared()) {
      compressed.close();
    }
  }

  /** If not, it looks again half way to where the row group should fill. */
  private boolean isFull(long bytes) {
    if (rows < nextCheckRows) {
      return false;
    }
    long rowBytes = bytes / rows;
    if (rows >= layout.rowGroupRows() || bytes > targetBytes - 2 * rowBytes) {
      return true;
    }
    long halfWay = rowBytes == 0 ? Long.MAX_VALUE : (rows + targetBytes / rowBytes) / 2;
    checkAt(Math.min(halfWay, rows + layout.maxCheckRows()));
    return false;
  }

  private void checkAt(long rowCount) {
    nextCheckRows = Math.min(Math.max(rows + 1, rowCount), layout.rowGroupRows());
  }

  private boolean countMemory() {
    long held = feed.heldBytes() + compressed.capacity();
    long growth = held - countedBytes;
    countedBytes = held;
    return task.rowGroups().grow(growth);
  }

  private void endRowGroup() {
    feed.endPages();
    long encoded = System.nanoTime();
    group.requireRows(rows);
    targetBytes = Math.min(layout.rowGroupBytes(), sink.write(group, rows));
    task.statistics().outputNanos += System.nanoTime() - encoded;
    task.statistics().rowGroups++;
    group = new RowGroup(layout, compressed);
    feed.start(group);
    releaseMemory();
    rows = 0;
    checkAt(layout.minCheckRows());
  }

  private void releaseMemory() {
    task.rowGroups().shrink(countedBytes);
    countedBytes = 0;
  }

  /** Frees its memory, and drops any rows that {@link #finish} has not written. */
  @Override
  public void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    try {
      feed.close();
    } finally {
      compressed.close();
      releaseMemory();
      task.rowGroups().addFiles(-1);
    }
  }
}
