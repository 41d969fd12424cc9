package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowSource;

/** Sorted rows that are handed out once. Closing them frees what they hold. */
public interface OutputRows extends RowSource, AutoCloseable {
  /** A batch this large stays in a near cache until its rows have been used. */
  int BATCH_BYTES = 32 << 10;

  @Override
  void close();
}
