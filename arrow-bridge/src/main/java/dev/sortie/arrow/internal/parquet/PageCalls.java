package dev.sortie.arrow.internal.parquet;

import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.parquet.RowSlice;
import dev.sortie.kernels.internal.table.DevicePageEncoder;
import dev.sortie.kernels.internal.table.Scratch;
import dev.sortie.kernels.internal.table.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One file's calls on a GPU, one at a time. A helper thread makes the call and nothing else.
 * Storing its pages, or repeating it on the CPU, is left to the task's thread.
 */
final class PageCalls implements AutoCloseable {
  private static final Executor HELPERS =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), PageCalls::helper);

  private final BackendCalls calls;
  private final TaskSlab.SlabEnd buffers;
  private final WriteStatistics statistics;
  private final Session session;
  private final DevicePageEncoder encoder;

  /** The rows come first in the buffers, and the encoder's transfer buffer has the rest. */
  private final long rowRoom;

  private final long mostCallBytes;
  private @Nullable PendingCall pending;
  private Session.DeviceUse counted;

  private record ColumnPage(int column, EncodedPage page) {}

  private record PendingCall(
      RowSlice rows, long bytes, CompletableFuture<List<ColumnPage>> pages) {}

  PageCalls(
      BackendCalls calls,
      PageLayout layout,
      TaskSlab.SlabEnd buffers,
      long mostCallBytes,
      WriteStatistics statistics) {
    this.calls = calls;
    this.buffers = buffers;
    this.mostCallBytes = mostCallBytes;
    this.statistics = statistics;
    rowRoom = buffers.bytes() / 3 * 2 & -Long.BYTES;
    session = calls.gpu().openSession();
    counted = session.deviceUse();
    Scratch transfer = new Scratch(buffers.address() + rowRoom, buffers.bytes() - rowRoom);
    encoder = session.pageEncoder(layout, transfer).orElseThrow();
  }

  /** It outlives the task that starts it, so it inherits nothing from that. */
  private static Thread helper(Runnable work) {
    Thread thread = new Thread(null, work, "sortie-pages", 0, false);
    thread.setContextClassLoader(null);
    thread.setDaemon(true);
    return thread;
  }

  boolean hasGpu() {
    return calls.hasGpu();
  }

  boolean isWorthGpu(long rowBytes) {
    return GpuWorkspace.isWorthGpu(calls, rowBytes);
  }

  long halfRoom() {
    return rowRoom / 2;
  }

  /** Where the next call's rows may go: on the larger side of those of the pending call. */
  Scratch freeRoom() {
    long before = pending == null ? rowRoom : pending.rows().base() - buffers.address();
    long after = pending == null ? 0 : rowRoom - before - pending.bytes();
    return new Scratch(
        buffers.address() + (before >= after ? 0 : rowRoom - after),
        Math.min(mostCallBytes, Math.max(before, after)));
  }

  /**
   * Starts a call, once the one before has been settled. Until this one is too, the rows and the
   * row group's dictionaries are the helper's.
   *
   * @param bytes from the rows' base, with their offsets and padding; a multiple of 8
   * @param isAwaited whether the caller will wait at once, and so may as well make the call
   */
  void start(RowSlice rows, long bytes, RowGroup group, boolean isAwaited) {
    calls.pinFor(buffers.slab(), bytes);
    CompletableFuture<List<ColumnPage>> pages =
        CompletableFuture.supplyAsync(
            () -> {
              List<ColumnPage> made = new ArrayList<>();
              encoder.encode(
                  rows,
                  group.dictionaries(),
                  (column, page) -> made.add(new ColumnPage(column, page)));
              return made;
            },
            isAwaited ? Runnable::run : HELPERS);
    pending = new PendingCall(rows, bytes, pages);
  }

  /**
   * Gives the row group the pending call's pages, or if that has failed, gives the CPU its rows. A
   * GPU that is required and lacked memory gets them again, in halves.
   */
  void settle(RowGroup group, Consumer<RowSlice> onCpu) {
    PendingCall call = pending;
    if (call == null) {
      return;
    }
    pending = null;
    long start = System.nanoTime();
    List<ColumnPage> pages = new ArrayList<>();
    Throwable failure = await(call, pages);
    statistics.encodeNanos += System.nanoTime() - start;
    if (failure != null && call.rows().count() > 1 && calls.mustSplitAfter(failure)) {
      for (RowSlice half : call.rows().halves()) {
        start(half, call.bytes(), group, /* isAwaited= */ true);
        settle(group, onCpu);
      }
    } else if (failure != null) {
      calls.repeatOnCpu(failure, () -> onCpu.accept(call.rows()));
    }
    calls.countUse(counted, session.deviceUse());
    counted = session.deviceUse();

    start = System.nanoTime();
    pages.forEach(made -> group.accept(made.column(), made.page()));
    statistics.pagesOnGpu += pages.size();
    statistics.encodeNanos += System.nanoTime() - start;
  }

  /** Returns the call's failure. No interrupt ends the wait, since the GPU is using the buffers. */
  private static @Nullable Throwable await(PendingCall call, List<ColumnPage> pages) {
    try {
      pages.addAll(call.pages().join());
      return null;
    } catch (CompletionException e) {
      return e.getCause();
    }
  }

  /** Waits for a pending call, and drops its pages or its failure. */
  @Override
  public void close() {
    if (pending != null) {
      await(pending, new ArrayList<>());
      pending = null;
    }
    encoder.close();
    session.close();
  }
}
