package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.transport.OutgoingBlocks;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What a map task learns of the rows that it {@linkplain KeptInput keeps}. It goes in a partition
 * of its own, as a block of no rows.
 *
 * <pre>
 * | no rows: 8 | the summary |
 * </pre>
 */
public abstract class Summary implements InputSink {
  static final int PARTITION = 1;

  private static final int HEADER_BYTES = 8;

  /** Opens the summary of one map task. */
  public interface Summarizer extends Serializable {
    Summary open(int source);
  }

  /** Called once, after the last row. */
  public abstract byte[] toBytes();

  /** Shows this summary whatever the sink is given. */
  final InputSink watching(InputSink sink) {
    return new InputSink() {
      @Override
      public void addRow(InternalRow row) {
        Summary.this.addRow(row);
        sink.addRow(row);
      }

      @Override
      public void addBatch(ColumnarBatch batch) {
        Summary.this.addBatch(batch);
        sink.addBatch(batch);
      }
    };
  }

  final void write(OutgoingBlocks output, long[] frameBytes) {
    byte[] bytes = toBytes();
    byte[] block = ByteBuffer.allocate(HEADER_BYTES + bytes.length).putLong(0).put(bytes).array();
    frameBytes[PARTITION] += output.addUncompressed(PARTITION, block, block.length);
  }

  static byte[] read(TaggedBlock block) {
    return Arrays.copyOfRange(block.array(), HEADER_BYTES, block.length());
  }
}
