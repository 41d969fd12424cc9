package dev.sortie.internal.rows;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Takes an operator's input, in whichever form the child gives it, and keeps no hold on it. */
public interface InputSink {
  void addRow(InternalRow row);

  void addBatch(ColumnarBatch batch);

  /**
   * Offers a block of the input's columns. If this returns false, its rows must be added instead.
   */
  default boolean offerBlock(byte[] block) {
    return false;
  }
}
