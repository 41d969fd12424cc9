package dev.sortie.kernels.internal.cuda.driver;

import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.check;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.checkRelease;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.onDevice;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.onHost;
import static jcuda.driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.array.Cores;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** A queue of work on the device, for one thread at a time. */
public final class CudaStream implements AutoCloseable {
  private static final int ARGUMENT_BYTES = 1 << 10;

  /** Of an array that fits the mailbox. A larger one takes its two halves in turn. */
  private static final int PIECE_BYTES = 4 << 20;

  /** Waking from sleep takes longer than this, so short work is better polled. */
  private static final long POLLING_NANOS = 100_000;

  private final CudaContext device;
  private final CUevent finished = new CUevent();
  private final Deque<Runnable> releases = new ArrayDeque<>();

  /** Pinned memory through which arrays travel, followed by room for a kernel's arguments. */
  private final long mailbox;

  private final int mailboxBytes;
  private int mailboxUsed;
  private CUstream handle;
  private @Nullable Consumer<String> log;

  /** For one of many tasks, which leaves its core to the others while it waits. */
  public static CudaStream forTables(CudaContext device) {
    return new CudaStream(device, 128 << 10, CU_EVENT_BLOCKING_SYNC);
  }

  /** For a thread that would rather spin than wake late. */
  public static CudaStream forArrays(CudaContext device) {
    return new CudaStream(device, 16 << 20, 0);
  }

  private CudaStream(CudaContext device, int mailboxBytes, int waitFlags) {
    this.device = device;
    this.mailboxBytes = mailboxBytes;
    CUstream own = new CUstream();
    handle = own;
    try {
      check(cuStreamCreate(own, CU_STREAM_NON_BLOCKING), "Creating a stream");
      releases.push(() -> checkRelease(cuStreamDestroy(own), "Destroying a stream"));
      check(cuEventCreate(finished, CU_EVENT_DISABLE_TIMING | waitFlags), "Creating an event");
      releases.push(() -> checkRelease(cuEventDestroy(finished), "Destroying an event"));
      CudaDriver.Allocation pinned = new CudaDriver.Allocation();
      check(
          JCudaDriver.cuMemAllocHost(pinned, (long) mailboxBytes + ARGUMENT_BYTES),
          "Allocating pinned memory");
      releases.push(() -> checkRelease(cuMemFreeHost(pinned), "Freeing pinned memory"));
      mailbox = pinned.address();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  CudaContext device() {
    return device;
  }

  /** Waits for the work so far, and queues what follows on a stream that somebody else owns. */
  public void redirect(long foreign) {
    await();
    handle = CudaDriver.stream(foreign);
  }

  /** While there is a log, waits for each launch and writes a line about it. */
  public void logLaunches(@Nullable Consumer<String> newLog) {
    log = newLog;
  }

  /** A block of fewer threads than the kernel's most gets that share of its shared memory. */
  public void launch(Kernel kernel, int blocks, int threads, KernelStruct arguments) {
    if (log == null) {
      queue(kernel, blocks, threads, arguments);
      return;
    }
    await();
    long start = System.nanoTime();
    queue(kernel, blocks, threads, arguments);
    await();
    log.accept(
        "%s: %d blocks of %d threads, %d us"
            .formatted(kernel.symbol(), blocks, threads, (System.nanoTime() - start) / 1000));
  }

  private void queue(Kernel kernel, int blocks, int threads, KernelStruct arguments) {
    CudaContext.Function function = device.function(kernel);
    byte[] struct = arguments.bytes();
    if (struct.length != function.argumentBytes()) {
      throw new IllegalStateException(
          kernel + " takes " + function.argumentBytes() + " bytes, but got " + struct.length);
    }
    long list = mailbox + mailboxBytes;
    Memory.putLong(list, list + Long.BYTES);
    Memory.copy(struct, 0, list + Long.BYTES, struct.length);
    int shared = function.sharedBytes() * threads / function.threads();
    int status =
        cuLaunchKernel(
            function.handle(), blocks, 1, 1, threads, 1, 1, shared, handle, onHost(list), null);
    if (status != CUresult.CUDA_SUCCESS) {
      throw CudaDriver.failure(status, "Launching " + kernel.symbol());
    }
  }

  public void zero(long address, long bytes) {
    check(cuMemsetD8Async(onDevice(address), (byte) 0, bytes, handle), "Clearing device memory");
  }

  public void copy(long from, long to, long bytes) {
    check(cuMemcpyDtoDAsync(onDevice(to), onDevice(from), bytes, handle), "Copying on the device");
  }

  public void upload(long host, long to, long bytes) {
    check(cuMemcpyHtoDAsync(onDevice(to), onHost(host), bytes, handle), "Copying to the device");
  }

  public void download(long from, long host, long bytes) {
    check(
        cuMemcpyDtoHAsync(onHost(host), onDevice(from), bytes, handle), "Copying from the device");
  }

  /** Copies from an array of primitives, which may change as soon as this returns. */
  public void put(Object array, long byteOffset, long to, long bytes) {
    if (bytes > mailboxBytes - mailboxUsed) {
      await();
    }
    // The host fills one piece while the one before it travels.
    boolean fits = bytes <= mailboxBytes;
    int most = fits ? PIECE_BYTES : mailboxBytes / 2;
    for (long done = 0; done < bytes; done += most) {
      int piece = (int) Math.min(most, bytes - done);
      long staged = mailbox + (fits ? mailboxUsed : done % mailboxBytes);
      Cores.copyFromArray(array, byteOffset + done, staged, piece);
      if (!fits && done > 0) {
        await();
      }
      upload(staged, to + done, piece);
      mailboxUsed = (int) (staged - mailbox) + piece;
    }
  }

  /** Waits for the work so far, and copies what it left to an array of primitives. */
  public void get(long from, Object array, long byteOffset, long bytes) {
    if (bytes == 0) {
      return;
    }
    // The stream runs in order, so it has read what the mailbox holds before it writes there.
    int half = mailboxBytes / 2;
    download(from, mailbox, Math.min(half, bytes));
    for (long done = 0; done < bytes; done += half) {
      await();
      long next = done + half;
      if (next < bytes) {
        download(from + next, mailbox + next % mailboxBytes, Math.min(half, bytes - next));
      }
      Cores.copyToArray(
          mailbox + done % mailboxBytes, array, byteOffset + done, Math.min(half, bytes - done));
    }
  }

  /**
   * Starts to read a few bytes. The supplier waits for them but not for later work, and must be
   * asked before the stream is awaited or its mailbox is used again.
   */
  Supplier<byte[]> getSoon(long from, int length) {
    return receive(length, host -> download(from, host, length));
  }

  /**
   * The same for bytes that a kernel writes to the host itself, at the address that it is given.
   */
  Supplier<byte[]> receive(int length, LongConsumer queueWriter) {
    mailboxUsed = (int) DeviceWork.roundUp(mailboxUsed, Long.BYTES);
    if (mailboxBytes - mailboxUsed < length) {
      await();
    }
    long staged = mailbox + mailboxUsed;
    queueWriter.accept(staged);
    markProgress();
    return () -> {
      awaitMark();
      byte[] bytes = new byte[length];
      Memory.copy(staged, bytes, 0, length);
      return bytes;
    };
  }

  /** Waits for the work so far, and reports its failure. */
  public void await() {
    markProgress();
    awaitMark();
    mailboxUsed = 0;
  }

  private void markProgress() {
    check(cuEventRecord(finished, handle), "Work on the device");
  }

  private void awaitMark() {
    long start = System.nanoTime();
    int status = cuEventQuery(finished);
    while (status == CUresult.CUDA_ERROR_NOT_READY) {
      status =
          System.nanoTime() - start < POLLING_NANOS
              ? cuEventQuery(finished)
              : cuEventSynchronize(finished);
    }
    check(status, "Work on the device");
  }

  /** After a failure, waits until nothing that was queued can touch memory any more. */
  public void drain() {
    checkRelease(cuStreamSynchronize(handle), "Draining a stream");
    mailboxUsed = 0;
  }

  @Override
  public void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }
}
