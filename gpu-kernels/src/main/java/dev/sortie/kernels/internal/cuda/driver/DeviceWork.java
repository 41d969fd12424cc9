package dev.sortie.kernels.internal.cuda.driver;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;

/**
 * What one call works with: a stream and device memory. The stream runs in order, so memory may be
 * released as soon as its last use is queued.
 *
 * @param inspectedRows the fewest keys of 8 bytes, or as many bytes of others, that are worth a
 *     look
 */
public record DeviceWork(CudaStream stream, int inspectedRows, WorkMemory memory) {
  /** Below this, the passes that a look at the keys may save take less time than the look. */
  public static final int INSPECTED_ROWS = 1 << 20;

  public static int divideUp(long count, long unit) {
    return Math.toIntExact((count + unit - 1) / unit);
  }

  public static long roundUp(long bytes, long unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  /** The bits that an unsigned number needs. */
  public static int bitsOf(long number) {
    return Long.SIZE - Long.numberOfLeadingZeros(number);
  }

  public boolean inspects(int rows, int keyWidth) {
    return (long) rows * keyWidth >= (long) inspectedRows * Long.BYTES;
  }

  public long take(long bytes) {
    return memory.take(bytes);
  }

  public long takeZeroed(long bytes) {
    long address = take(bytes);
    stream.zero(address, bytes);
    return address;
  }

  public long put(KernelStruct table) {
    return put(table.bytes());
  }

  /** Into memory that was taken before. */
  public void put(KernelStruct table, long address) {
    byte[] bytes = table.bytes();
    stream.put(bytes, 0, address, bytes.length);
  }

  public long put(byte[] bytes) {
    long address = take(bytes.length);
    stream.put(bytes, 0, address, bytes.length);
    return address;
  }

  public long put(int[] ints) {
    long address = take((long) Integer.BYTES * ints.length);
    stream.put(ints, 0, address, (long) Integer.BYTES * ints.length);
    return address;
  }

  /** Waits for the work so far, and reads what it left. */
  public ByteBuffer get(long address, int length) {
    byte[] bytes = new byte[length];
    stream.get(address, bytes, 0, length);
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Starts to read a few bytes: see {@link CudaStream#getSoon}. */
  public Supplier<ByteBuffer> getSoon(long address, int length) {
    return littleEndian(stream.getSoon(address, length));
  }

  /** Launches one block, whose last argument is where it writes a few bytes for the host. */
  public Supplier<ByteBuffer> ask(Kernel kernel, KernelStruct arguments, int length) {
    return littleEndian(stream.receive(length, host -> launch(kernel, 1, arguments.add(host))));
  }

  private static Supplier<ByteBuffer> littleEndian(Supplier<byte[]> bytes) {
    return () -> ByteBuffer.wrap(bytes.get()).order(ByteOrder.LITTLE_ENDIAN);
  }

  public int[] getInts(long address, int count) {
    int[] ints = new int[count];
    stream.get(address, ints, 0, (long) Integer.BYTES * count);
    return ints;
  }

  /** Takes one block, and works in it so that what is released serves again. */
  public DeviceWork reusing(long bytes) {
    return new DeviceWork(stream, inspectedRows, new WorkMemory.Stack(take(bytes), bytes));
  }

  public long mark() {
    return memory.mark();
  }

  public void release(long mark) {
    memory.release(mark);
  }

  public int multiprocessors() {
    return stream.device().multiprocessors();
  }

  public int tile(Kernel kernel) {
    return stream.device().function(kernel).tile();
  }

  int threads(Kernel kernel) {
    return stream.device().function(kernel).threads();
  }

  public int tiles(Kernel kernel, long rows) {
    return divideUp(rows, tile(kernel));
  }

  /**
   * The blocks for each of several jobs in a kernel whose blocks loop over their share: enough in
   * all to fill the GPU, at about {@code perMultiprocessor} each.
   */
  public int shares(Kernel kernel, long rows, int jobs, int perMultiprocessor) {
    int filling = multiprocessors() * perMultiprocessor / jobs;
    return Math.max(1, Math.min(tiles(kernel, rows), filling));
  }

  public void launch(Kernel kernel, int blocks, KernelStruct arguments) {
    stream.launch(kernel, blocks, threads(kernel), arguments);
  }

  /** Launches a block for each tile of the rows. */
  public void launchOver(Kernel kernel, long rows, KernelStruct arguments) {
    launch(kernel, tiles(kernel, rows), arguments);
  }

  /** Writes 0, 1, 2 and so on. */
  public void countUp(long out, int count) {
    launchOver(Kernel.COUNT_UP, count, KernelStruct.of(out, count));
  }
}
