package dev.sortie.arrow.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's waiting blocks: on the heap as far as the task's memory manager allows, and
 * otherwise on disk. Any thread may tell it to spill at any time, so it never calls that manager
 * while it holds its own lock.
 *
 * <p>The newest blocks spill first. They are needed last, and they die young. Spilling the oldest
 * would pass every byte through the collector's old generation, and keep the heap nearly full.
 */
public final class BlockStore implements AutoCloseable {
  /** Held without asking, so that a task with no memory left still spills many blocks at once. */
  private static final long FREE_BYTES = 1 << 20;

  private static final long GRANT_STEP_BYTES = 2 << 20;

  /** Spills share a file up to this size. Its disk space returns only with its last block. */
  private static final long FULL_FILE_BYTES = 32 << 20;

  /** What a block costs even on disk: its handle, and its place in a file and in a queue. */
  private static final long HANDLE_BYTES = 192;

  /** What a block on the heap costs beyond that and its contents. */
  private static final long ENTRY_BYTES = 64;

  /** G1 gives an array from this size up whole regions, which can double its cost. */
  private static final long HUGE_ARRAY_BYTES = 500 << 10;

  private final TaskServices task;
  private final Statistics statistics;
  private final Set<StoredBlock> onHeap =
      new TreeSet<>(Comparator.<StoredBlock>comparingLong(block -> block.spillRank).reversed());
  private final Set<SpillFile> files = new HashSet<>();
  private final AtomicLong blocksPut = new AtomicLong();
  private @Nullable SpillFile lastFile;
  private long heldBytes;
  private long handleBytes;
  private long grantedBytes;

  public BlockStore(TaskServices task, Statistics statistics) {
    this.task = task;
    this.statistics = statistics;
  }

  StoredBlock put(byte[] bytes, BlockFormat format) {
    return put(bytes, format, blocksPut.incrementAndGet());
  }

  /** For a block that is needed before all that were {@link #put}, and so spills after them. */
  StoredBlock putBriefly(byte[] bytes, BlockFormat format) {
    return put(bytes, format, Long.MIN_VALUE + blocksPut.incrementAndGet());
  }

  private StoredBlock put(byte[] bytes, BlockFormat format, long spillRank) {
    task.checkCancelled();
    StoredBlock block = new StoredBlock(bytes, format, spillRank);
    synchronized (this) {
      onHeap.add(block);
      heldBytes += cost(bytes);
      handleBytes += HANDLE_BYTES;
      statistics.peakHeapBytes = Math.max(statistics.peakHeapBytes, heldBytes + handleBytes);
    }
    long missing = missingBytes();
    if (missing > 0) {
      long granted = task.acquireHeap(missing + GRANT_STEP_BYTES);
      synchronized (this) {
        grantedBytes += granted;
      }
      missing = missingBytes();
      if (missing > 0) {
        spill(missing + FREE_BYTES);
      }
    }
    return block;
  }

  /** Handles cannot spill, so asking for them alone would make a file of every block. */
  private synchronized long missingBytes() {
    return heldBytes > FREE_BYTES ? chargedBytes() - grantedBytes : 0;
  }

  private long chargedBytes() {
    return Math.max(0, heldBytes + handleBytes - FREE_BYTES);
  }

  synchronized byte[] read(StoredBlock block) {
    task.checkCancelled();
    SpillFile.Extent extent = block.onDisk;
    return extent != null
        ? extent.file().read(extent)
        : requireNonNull(block.onHeap, "the block was freed");
  }

  byte[] take(StoredBlock block) {
    byte[] bytes = read(block);
    free(block);
    return bytes;
  }

  /** Does nothing to a block that is free already. */
  void free(StoredBlock block) {
    synchronized (this) {
      handleBytes -= block.onHeap != null || block.onDisk != null ? HANDLE_BYTES : 0;
      dropFromHeap(block);
      if (block.onDisk != null && block.onDisk.file().releaseBlock()) {
        block.onDisk.file().delete();
        files.remove(block.onDisk.file());
      }
      block.onDisk = null;
    }
    releaseSurplus(2 * GRANT_STEP_BYTES);
  }

  /**
   * Moves as many bytes of blocks to disk as are asked for, and at least enough for a large write.
   *
   * @return the bytes of heap that were given back
   */
  public long spill(long bytes) {
    synchronized (this) {
      List<StoredBlock> chosen = new ArrayList<>();
      long wanted = Math.max(bytes, GRANT_STEP_BYTES);
      for (var blocks = onHeap.iterator(); wanted > 0 && blocks.hasNext(); ) {
        StoredBlock block = blocks.next();
        chosen.add(block);
        wanted -= cost(requireNonNull(block.onHeap));
      }
      if (!chosen.isEmpty()) {
        // In the order of their making, which is mostly that of their reading.
        Collections.reverse(chosen);
        List<byte[]> contents = chosen.stream().map(block -> requireNonNull(block.onHeap)).toList();
        List<SpillFile.Extent> extents = fileWithRoom().append(contents);
        for (int i = 0; i < chosen.size(); i++) {
          dropFromHeap(chosen.get(i));
          chosen.get(i).onDisk = extents.get(i);
          statistics.spilledBytes += extents.get(i).blockBytes();
          statistics.spilledDiskBytes += extents.get(i).storedBytes();
        }
      }
    }
    return releaseSurplus(0);
  }

  private SpillFile fileWithRoom() {
    SpillFile file = lastFile;
    if (file == null || !files.contains(file) || file.bytes() >= FULL_FILE_BYTES) {
      file = new SpillFile(task);
      files.add(file);
      lastFile = file;
    }
    return file;
  }

  private void dropFromHeap(StoredBlock block) {
    if (block.onHeap != null) {
      heldBytes -= cost(block.onHeap);
      block.onHeap = null;
      onHeap.remove(block);
    }
  }

  private long releaseSurplus(long tolerated) {
    long surplus;
    synchronized (this) {
      surplus = grantedBytes - chargedBytes();
      if (surplus <= tolerated) {
        return 0;
      }
      grantedBytes -= surplus;
    }
    task.releaseHeap(surplus);
    return surplus;
  }

  private static long cost(byte[] block) {
    return ENTRY_BYTES + (block.length < HUGE_ARRAY_BYTES ? block.length : 2L * block.length);
  }

  @Override
  public void close() {
    synchronized (this) {
      List.copyOf(onHeap).forEach(this::dropFromHeap);
      files.forEach(SpillFile::delete);
      files.clear();
      handleBytes = 0;
    }
    releaseSurplus(0);
  }
}
