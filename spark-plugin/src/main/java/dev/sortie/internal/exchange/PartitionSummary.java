package dev.sortie.internal.exchange;

import dev.sortie.internal.rows.InputSink;
import java.io.Serializable;

/** What a task learns of the rows that it is shown. */
public interface PartitionSummary extends InputSink {
  /** Opens the summary of one task. */
  interface Summarizer extends Serializable {
    PartitionSummary open(int source);
  }

  /** Called once, after the last row. */
  byte[] toBytes();
}
