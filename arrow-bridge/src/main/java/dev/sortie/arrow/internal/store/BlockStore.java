package dev.sortie.arrow.internal.store;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.kernels.internal.block.Block;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds one operator's waiting blocks as far as the task's memory manager allows: off the heap if
 * it has such a pool, then on the heap, and otherwise on disk. Any thread may tell it to spill at
 * any time, so it never calls that manager while it holds its own lock.
 */
public final class BlockStore implements AutoCloseable {
  /** Such a block takes hardly more than its place in a file would, so it stays with its handle. */
  private static final int TINY_BYTES = 56;

  public final HeapSpiller spiller;
  private final TaskServices task;
  private final OperatorStatistics statistics;
  private final HeapUsage charge;
  private final HeapBlocks onHeap;
  private final OffHeapBlocks offHeap = new OffHeapBlocks();
  private final @Nullable MemoryGrant offHeapAccount;
  private final DiskBlocks onDisk;
  private final ReusedBuffer staging = ReusedBuffer.forUsualBlocks();
  private boolean closed;

  /** Writes or reads a block that begins at {@code start}, and must not keep the array. */
  public interface BlockAccess {
    void access(byte[] array, int start);
  }

  public BlockStore(PagePool pages, TaskServices task, OperatorStatistics statistics) {
    this.task = task;
    this.statistics = statistics;

    offHeapAccount = task.offHeap().map(MemoryGrant::new).orElse(null);
    onHeap = new HeapBlocks(pages);
    charge = new HeapUsage(this, task.heap(), onHeap);
    onDisk = new DiskBlocks(task, statistics);
    spiller = new HeapSpiller(this, charge, onHeap, onDisk);
  }

  /** A writer that copies from the start of an array. */
  public static BlockAccess copyOf(byte[] block, int length) {
    return (array, start) -> System.arraycopy(block, 0, array, start, length);
  }

  public int pageBytes() {
    return onHeap.pageBytes();
  }

  public StoredBlock put(StoredBlock block, BlockAccess writer) {
    if (block.length <= TINY_BYTES) {
      addTiny(block, writer);
    } else if (offHeapAccount != null
        && offHeapAccount.cover(() -> offHeapBytes() + OffHeapBlocks.cost(block))) {
      addOffHeap(block, writer);
    } else {
      add(block, writer, false);
    }
    cover();
    return block;
  }

  private synchronized void addTiny(StoredBlock block, BlockAccess writer) {
    requireOpen();
    block.tiny = new byte[block.length + Block.SLACK_BYTES];
    writer.access(block.tiny, 0);
    charge.addHandles(1);
  }

  private synchronized long offHeapBytes() {
    return offHeap.bytes();
  }

  private synchronized void addOffHeap(StoredBlock block, BlockAccess writer) {
    requireOpen();
    byte[] array = stagingFor(block);
    writer.access(array, 0);
    offHeap.add(block, array);
    charge.addHandles(1);
    statistics.peakOffHeapBytes = Math.max(statistics.peakOffHeapBytes, offHeap.bytes());
  }

  /** For the input of the next run. See {@link #isShort}. */
  public StoredBlock putRunInput(StoredBlock block, BlockAccess writer) {
    add(block, writer, true);
    cover();
    return block;
  }

  /**
   * For a caller that must not wait for memory, and has {@linkplain #askFor asked for it} before.
   */
  public StoredBlock putWithoutAsking(StoredBlock block, BlockAccess writer) {
    add(block, writer, false);
    spiller.spillWhatIsMissing();
    return block;
  }

  public synchronized StoredBlock putOnDisk(StoredBlock block, BlockAccess writer) {
    Page page = Page.loose(block, 0);
    writer.access(page.bytes, 0);
    onDisk.add(List.of(block));
    page.remove(block);
    charge.addHandles(1);
    return block;
  }

  private synchronized void add(StoredBlock block, BlockAccess writer, boolean isRunInput) {
    requireOpen();
    writer.access(onHeap.add(block, isRunInput).bytes, block.offset);
    charge.addHandles(1);
    statistics.peakHeapBytes = Math.max(statistics.peakHeapBytes, charge.heldBytes());
  }

  public void askFor(long bytes) {
    charge.askFor(bytes);
  }

  /**
   * Counts memory that the operator holds outside the store, or with a negative number, no longer
   * holds.
   */
  public void reserve(long bytes) {
    charge.add(bytes);
    // A last resort, which holds the lock, is about to free far more.
    if (bytes > 0 && !Thread.holdsLock(this)) {
      cover();
    }
  }

  private void cover() {
    long missing = charge.missingBytes();
    if (missing > 0) {
      charge.askFor(missing + MemoryGrant.STEP_BYTES);
      spiller.spillWhatIsMissing();
    }
  }

  /** Whether the store holds more than it was granted, though it has spilled all that it may. */
  public boolean isShort() {
    return charge.missingBytes() > 0;
  }

  /** Asks for as much memory in all, to be used later, and says whether it has that. */
  public boolean canHold(long bytes) {
    return charge.canHold(bytes);
  }

  /** The same for so much beside what it holds. */
  public boolean canHoldMore(long bytes) {
    return canHold(charge.heldBytes() + bytes);
  }

  /** The same for a block that is about to be brought to the heap. */
  boolean canLoad(StoredBlock block) {
    return isOnHeap(block) || canHoldMore(block.length);
  }

  /** Throws if the task has ended, or should. The caller holds the lock. */
  public void requireOpen() {
    if (closed) {
      throw new TaskEndedException();
    }
    task.checkCancelled();
  }

  /** Reads under the lock, since a spill passes a page on. The reader must not use the store. */
  public synchronized void read(StoredBlock block, BlockAccess reader) {
    requireOpen();
    if (block.page != null) {
      reader.access(block.page.bytes, block.offset);
    } else {
      reader.access(block.tiny != null ? block.tiny : load(block, stagingFor(block), 0), 0);
    }
  }

  private byte[] stagingFor(StoredBlock block) {
    return staging.apply(block.length + Block.SLACK_BYTES);
  }

  private byte[] load(StoredBlock block, byte[] to, int start) {
    if (block.offHeap != null) {
      OffHeapBlocks.read(block, to, start);
    } else {
      onDisk.read(requireNonNull(block.onDisk, "the block was freed"), to, start);
    }
    return to;
  }

  private synchronized boolean isOnHeap(StoredBlock block) {
    return block.page != null || block.tiny != null;
  }

  /**
   * Shows the reader a block that stays where it is, even if it is freed, until the pin is
   * released.
   *
   * @param inPage whether one that is not on the heap may be loaded into a shared page
   */
  synchronized Optional<Page> pin(StoredBlock block, boolean inPage, BlockAccess reader) {
    requireOpen();
    if (isOnHeap(block)) {
      read(block, reader);
      Optional<Page> page = Optional.ofNullable(block.page);
      page.ifPresent(onHeap::pin);
      return page;
    }
    if (!inPage) {
      reader.access(load(block, new byte[block.length + Block.SLACK_BYTES], 0), 0);
      return Optional.empty();
    }
    StoredBlock copy = new StoredBlock(block.length, 0, 0, 0);
    Page page = onHeap.pinRoomFor(copy);
    reader.access(load(block, page.bytes, copy.offset), copy.offset);
    return Optional.of(page);
  }

  synchronized void unpin(List<Page> pages) {
    if (!closed) {
      pages.forEach(onHeap::unpin);
    }
  }

  /** Does nothing to a block that is free already. */
  public void free(StoredBlock block) {
    forget(block);
    charge.trim();
    if (offHeapAccount != null) {
      offHeapAccount.trimTo(offHeapBytes());
    }
  }

  /** Frees a block, and keeps its memory for the next. It may be called under the store's lock. */
  public synchronized void forget(StoredBlock block) {
    if (closed) {
      return;
    }
    if (isOnHeap(block) || block.offHeap != null || block.onDisk != null) {
      charge.addHandles(-1);
    }
    block.tiny = null;
    if (block.offHeap != null) {
      offHeap.remove(block);
    }
    if (block.page != null) {
      onHeap.remove(block);
    }
    if (block.onDisk != null) {
      onDisk.remove(block.onDisk);
    }
    block.onDisk = null;
  }

  /** For another consumer of the off-heap pool. Returns the bytes that were given back. */
  public long spillOffHeap(long bytes) {
    synchronized (this) {
      List<StoredBlock> chosen = offHeap.newest(Math.max(bytes, MemoryGrant.STEP_BYTES));
      onDisk.add(
          chosen, block -> ByteBuffer.wrap(load(block, stagingFor(block), 0), 0, block.length));
      chosen.forEach(offHeap::remove);
    }
    return requireNonNull(offHeapAccount).releaseBeyond(offHeapBytes(), 0);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      charge.end();
      spiller.end();
      onHeap.clear();
      offHeap.clear();
      onDisk.clear();
    }
    charge.close();
    if (offHeapAccount != null) {
      offHeapAccount.close();
    }
  }
}
