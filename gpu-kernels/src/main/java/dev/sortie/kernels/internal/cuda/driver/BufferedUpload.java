package dev.sortie.kernels.internal.cuda.driver;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.table.Scratch;

/**
 * Appends bytes to device memory through a transfer buffer, whose full part travels while the rest
 * fills.
 */
public final class BufferedUpload {
  private static final long FEWEST_SENT_BYTES = 64 << 10;
  private static final long MOST_SENT_BYTES = 8 << 20;

  private final DeviceWork work;
  private final DeviceMeter meter;
  private final Scratch transfer;
  private final long sentAtOnce;

  /** Where the first byte that was not sent goes. */
  private long target;

  private long sent;
  private long filled;

  public BufferedUpload(DeviceWork work, DeviceMeter meter, Scratch transfer, long target) {
    this.work = work;
    this.meter = meter;
    this.transfer = transfer;
    this.target = target;
    sentAtOnce = Math.max(FEWEST_SENT_BYTES, Math.min(MOST_SENT_BYTES, transfer.bytes() / 4));
  }

  /** Where the next byte goes on the device. */
  public long position() {
    return target + filled - sent;
  }

  /** From an array of primitives, which may change as soon as this returns. */
  public void append(Object array, long byteOffset, long bytes) {
    for (long done = 0; done < bytes; ) {
      if (filled == transfer.bytes()) {
        finish();
      }
      long piece = Math.min(bytes - done, transfer.bytes() - filled);
      Memory.copyFromArray(array, byteOffset + done, transfer.address() + filled, piece);
      done += piece;
      filled += piece;
      if (filled - sent >= sentAtOnce) {
        send();
      }
    }
  }

  /** Waits until everything has arrived, so that the transfer buffer is free again. */
  public void finish() {
    meter.copy(work, this::send);
    sent = 0;
    filled = 0;
  }

  /**
   * Sends the rest, and leaves it to the caller to wait before the transfer buffer is used again.
   */
  public void send() {
    if (filled > sent) {
      work.stream().upload(transfer.address() + sent, target, filled - sent);
      target += filled - sent;
      sent = filled;
    }
  }
}
