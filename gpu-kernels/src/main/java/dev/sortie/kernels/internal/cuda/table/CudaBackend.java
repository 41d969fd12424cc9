package dev.sortie.kernels.internal.cuda.table;

import static jcuda.driver.JCudaDriver.CU_MEMHOSTREGISTER_PORTABLE;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemHostUnregister;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.driver.CudaContext;
import dev.sortie.kernels.internal.cuda.driver.CudaDriver;
import dev.sortie.kernels.internal.cuda.driver.CudaStream;
import dev.sortie.kernels.internal.cuda.driver.DevicePool;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.WorkMemory;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.Session;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import jcuda.driver.CUresult;

/** The GPU back end: one GPU, with its pools of memory and streams. */
public final class CudaBackend implements Backend {
  /** For a column's padding, and for the structs that describe it. */
  static final int COLUMN_BYTES = 1 << 10;

  /** For counters, and for the alignment of what a call takes. */
  static final int FIXED_BYTES = 64 << 10;

  /** The most that a sort or a merge holds at once, with the order that it writes. */
  static final int SORTING_ROW_BYTES = 33;

  /** A guess at a range's bound. A call reserves what its own bounds take. */
  private static final int BOUND_BYTES = 64;

  private final CudaContext device;
  private final int inspectedRows;
  private final DevicePool pool;
  private final Deque<CudaStream> idleStreams = new ConcurrentLinkedDeque<>();
  private final Set<Long> pinned = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();

  public CudaBackend(int deviceOrdinal, long deviceBudgetBytes, int inspectedRows) {
    if (deviceBudgetBytes < 0) {
      throw new IllegalArgumentException("The device budget is negative: " + deviceBudgetBytes);
    }
    this.device = new CudaContext(deviceOrdinal);
    this.inspectedRows = inspectedRows;
    try {
      long free = device.freeBytes();
      pool =
          new DevicePool(
              device, deviceBudgetBytes == 0 ? free / 2 : Math.min(free, deviceBudgetBytes));
    } catch (DeviceException e) {
      device.close();
      throw e;
    }
  }

  /**
   * Opens one GPU.
   *
   * @param deviceBudgetBytes the most device memory to hold, or 0 for half of what is free; it is
   *     cut to what is free
   * @throws DeviceException of the kind UNAVAILABLE or BUSY, with the reason in one line
   */
  public static Backend open(int deviceOrdinal, long deviceBudgetBytes) {
    return new CudaBackend(deviceOrdinal, deviceBudgetBytes, DeviceWork.INSPECTED_ROWS);
  }

  /**
   * The number of visible GPUs, which is at least 1.
   *
   * @throws DeviceException of the kind UNAVAILABLE, with the reason in one line
   */
  public static int deviceCount() {
    return CudaDriver.start();
  }

  @Override
  public String description() {
    return device.description();
  }

  @Override
  public long deviceBytesToOrder(int rows, int columns, long tableBytes) {
    return tableBytes
        + (long) SORTING_ROW_BYTES * rows
        + (long) COLUMN_BYTES * columns
        + FIXED_BYTES;
  }

  @Override
  public long deviceBytesToPartition(
      int rows, int columns, long tableBytes, long rowBytes, int partitions) {
    // Any column may be a key too, with a column of bounds.
    return tableBytes
        + 2L * COLUMN_BYTES * columns
        + (long) BOUND_BYTES * partitions
        + PartitionRoom.forecast(rows, columns, tableBytes, rowBytes, partitions)
            .deviceBytes(rows, columns, partitions);
  }

  @Override
  public DeviceMemory deviceMemory() {
    return pool.use();
  }

  @Override
  public boolean pin(long address, long bytes) {
    if (closed.get()) {
      return false;
    }
    device.enterToRelease();
    int status = cuMemHostRegister(CudaDriver.onHost(address), bytes, CU_MEMHOSTREGISTER_PORTABLE);
    return status == CUresult.CUDA_SUCCESS && pinned.add(address);
  }

  @Override
  public void unpin(long address) {
    if (pinned.remove(address)) {
      device.enterToRelease();
      CudaDriver.checkRelease(
          cuMemHostUnregister(CudaDriver.onHost(address)), "Unpinning host memory");
    }
  }

  @Override
  public Session openSession() {
    return new CudaSession(this);
  }

  /** Runs a call, which must await its own work, on a stream of its own and in pooled memory. */
  <T> T withWork(long bytes, Function<DeviceWork, T> call) {
    if (closed.get()) {
      throw new IllegalStateException("The GPU back end is closed");
    }
    device.enter();
    DevicePool.Loan loan = pool.borrow(bytes);
    try {
      CudaStream idle = idleStreams.poll();
      CudaStream stream = idle != null ? idle : CudaStream.forTables(device);
      try {
        return call.apply(
            new DeviceWork(
                stream, inspectedRows, new WorkMemory.Stack(loan.block().address(), bytes)));
      } catch (RuntimeException | Error e) {
        stream.drain();
        throw e;
      } finally {
        idleStreams.push(stream);
      }
    } finally {
      pool.giveBack(loan);
    }
  }

  /** Waits for the calls in progress, and unpins what is still pinned. */
  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      device.enterToRelease();
      pool.close();
      idleStreams.forEach(CudaStream::close);
      pinned.forEach(this::unpin);
      device.close();
    }
  }
}
