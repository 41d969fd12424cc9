package dev.sortie.kernels.internal.cuda;

import static dev.sortie.kernels.internal.cuda.Driver.check;
import static dev.sortie.kernels.internal.cuda.Driver.checkRelease;
import static dev.sortie.kernels.internal.cuda.Driver.onDevice;
import static dev.sortie.kernels.internal.cuda.Driver.onHost;
import static jcuda.driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC;
import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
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
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A queue of work on the device, for one thread at a time. */
final class Stream implements AutoCloseable {
  private static final int MAILBOX_BYTES = 128 << 10;
  private static final int ARGUMENT_BYTES = 1 << 10;

  private final Device device;
  private final CUstream handle = new CUstream();
  private final CUevent finished = new CUevent();
  private final Deque<Runnable> releases = new ArrayDeque<>();

  /** Pinned memory through which arrays travel, followed by room for a kernel's arguments. */
  private final long mailbox;

  private int mailboxUsed;

  /** A thread that {@code sleeps} while it waits leaves its core to others, but wakes later. */
  Stream(Device device, boolean sleeps) {
    this.device = device;
    try {
      check(cuStreamCreate(handle, CU_STREAM_NON_BLOCKING), "Creating a stream");
      releases.push(() -> checkRelease(cuStreamDestroy(handle), "Destroying a stream"));
      int flags = CU_EVENT_DISABLE_TIMING | (sleeps ? CU_EVENT_BLOCKING_SYNC : 0);
      check(cuEventCreate(finished, flags), "Creating an event");
      releases.push(() -> checkRelease(cuEventDestroy(finished), "Destroying an event"));
      Driver.Allocation pinned = new Driver.Allocation();
      check(
          JCudaDriver.cuMemAllocHost(pinned, MAILBOX_BYTES + ARGUMENT_BYTES),
          "Allocating pinned memory");
      releases.push(() -> checkRelease(cuMemFreeHost(pinned), "Freeing pinned memory"));
      mailbox = pinned.address();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  Device device() {
    return device;
  }

  /** A block of fewer threads than the kernel's most gets that share of its shared memory. */
  void launch(Kernel kernel, int blocks, int threads, Slots arguments) {
    Device.Function function = device.function(kernel);
    byte[] struct = arguments.bytes();
    if (struct.length != function.argumentBytes()) {
      throw new IllegalStateException(
          kernel + " takes " + function.argumentBytes() + " bytes, but got " + struct.length);
    }
    long list = mailbox + MAILBOX_BYTES;
    Memory.putLong(list, list + Long.BYTES);
    Memory.copy(struct, 0, list + Long.BYTES, struct.length);
    int shared = function.sharedBytes() * threads / function.threads();
    check(
        cuLaunchKernel(
            function.handle(), blocks, 1, 1, threads, 1, 1, shared, handle, onHost(list), null),
        "Launching " + kernel.symbol());
  }

  void zero(long address, long bytes) {
    check(cuMemsetD8Async(onDevice(address), (byte) 0, bytes, handle), "Clearing device memory");
  }

  void copy(long from, long to, long bytes) {
    check(cuMemcpyDtoDAsync(onDevice(to), onDevice(from), bytes, handle), "Copying on the device");
  }

  void upload(long host, long to, long bytes) {
    check(cuMemcpyHtoDAsync(onDevice(to), onHost(host), bytes, handle), "Copying to the device");
  }

  void download(long from, long host, long bytes) {
    check(
        cuMemcpyDtoHAsync(onHost(host), onDevice(from), bytes, handle), "Copying from the device");
  }

  void put(byte[] bytes, long to) {
    for (int done = 0; done < bytes.length; ) {
      int piece = claimMailbox(bytes.length - done);
      Memory.copy(bytes, done, mailbox + mailboxUsed - piece, piece);
      upload(mailbox + mailboxUsed - piece, to + done, piece);
      done += piece;
    }
  }

  /** Waits for the work so far, and reads what it left. */
  ByteBuffer get(long from, int length) {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      int piece = claimMailbox(length - done);
      long staged = mailbox + mailboxUsed - piece;
      download(from + done, staged, piece);
      await();
      Memory.copy(staged, bytes, done, piece);
      done += piece;
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private int claimMailbox(int wanted) {
    if (mailboxUsed == MAILBOX_BYTES) {
      await();
    }
    int piece = Math.min(wanted, MAILBOX_BYTES - mailboxUsed);
    mailboxUsed += piece;
    return piece;
  }

  /** Waits for the work so far, and reports its failure. */
  void await() {
    check(cuEventRecord(finished, handle), "Work on the device");
    check(cuEventSynchronize(finished), "Work on the device");
    mailboxUsed = 0;
  }

  /** After a failure, waits until nothing that was queued can touch memory any more. */
  void drain() {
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
