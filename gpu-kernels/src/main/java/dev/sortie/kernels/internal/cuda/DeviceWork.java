package dev.sortie.kernels.internal.cuda;

import java.nio.ByteBuffer;

/**
 * What one call works with: a stream, and device memory that it takes and releases like a stack.
 * The stream runs in order, so memory may be released as soon as its last use is queued.
 */
final class DeviceWork {
  static final int ALIGNMENT = 256;

  private final Stream stream;
  private final int inspectedRows;
  private final long end;
  private long top;

  /**
   * @param inspectedRows the fewest rows for which it pays to wait for a look at the keys
   */
  DeviceWork(Stream stream, int inspectedRows, long address, long bytes) {
    this.stream = stream;
    this.inspectedRows = inspectedRows;
    this.top = address;
    this.end = address + bytes;
  }

  static int divideUp(long count, long unit) {
    return Math.toIntExact((count + unit - 1) / unit);
  }

  static long roundUp(long bytes, long unit) {
    return (bytes + unit - 1) / unit * unit;
  }

  /** The bits that an unsigned number needs. */
  static int bitsOf(long number) {
    return Long.SIZE - Long.numberOfLeadingZeros(number);
  }

  Stream stream() {
    return stream;
  }

  boolean inspects(int rows) {
    return rows >= inspectedRows;
  }

  long take(long bytes) {
    long address = roundUp(top, ALIGNMENT);
    if (address + bytes > end) {
      throw new IllegalStateException(
          "A call needs " + (address + bytes - end) + " more bytes than it reserved");
    }
    top = address + bytes;
    return address;
  }

  long takeZeroed(long bytes) {
    long address = take(bytes);
    stream.zero(address, bytes);
    return address;
  }

  long put(Slots table) {
    byte[] bytes = table.bytes();
    long address = take(bytes.length);
    stream.put(bytes, address);
    return address;
  }

  ByteBuffer get(long address, int bytes) {
    return stream.get(address, bytes);
  }

  int[] getInts(long address, int count) {
    int[] ints = new int[count];
    get(address, Math.multiplyExact(Integer.BYTES, count)).asIntBuffer().get(ints);
    return ints;
  }

  long mark() {
    return top;
  }

  /** Releases all that was taken after a mark, or from an address on. */
  void release(long mark) {
    top = mark;
  }

  int tile(Kernel kernel) {
    return stream.device().function(kernel).tile();
  }

  int threads(Kernel kernel) {
    return stream.device().function(kernel).threads();
  }

  int tiles(Kernel kernel, long rows) {
    return divideUp(rows, tile(kernel));
  }

  /**
   * The blocks for each of several jobs in a kernel whose blocks loop over their share: enough in
   * all to fill the card, at about {@code perMultiprocessor} each.
   */
  int shares(Kernel kernel, long rows, int jobs, int perMultiprocessor) {
    int filling = stream.device().multiprocessors() * perMultiprocessor / jobs;
    return Math.max(1, Math.min(tiles(kernel, rows), filling));
  }

  void launch(Kernel kernel, int blocks, Slots arguments) {
    stream.launch(kernel, blocks, threads(kernel), arguments);
  }

  /** Launches a block for each tile of the rows. */
  void launchOver(Kernel kernel, long rows, Slots arguments) {
    launch(kernel, tiles(kernel, rows), arguments);
  }

  /** Writes 0, 1, 2 and so on. */
  void countUp(long out, int count) {
    launchOver(Kernel.COUNT_UP, count, Slots.of(out, count));
  }
}
