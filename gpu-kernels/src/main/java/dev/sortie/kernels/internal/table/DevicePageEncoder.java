package dev.sortie.kernels.internal.table;

import dev.sortie.kernels.internal.parquet.PageEncoder;

/**
 * Encodes Parquet pages on a GPU. A call's pages stay valid until the next call or {@link #close},
 * so one thread may make the call and another store them.
 */
public interface DevicePageEncoder extends PageEncoder, AutoCloseable {
  /** A call on rows of usual shapes takes at most this many times their bytes on the device. */
  int DEVICE_BYTES_PER_ROW_BYTE = 8;

  /** Frees the last call's pages, if they did not fit the transfer buffer. */
  @Override
  void close();
}
