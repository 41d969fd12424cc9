package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.BatchRows;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.RowLayout;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import scala.collection.Iterator;

/**
 * An input that is computed once, however often it is read. Each partition is kept as a map output,
 * with a {@link Summary}, and read back whole and in order.
 *
 * <p>A cache would not do: after a retry that gave other rows, Spark would mix its old partitions
 * with new ones. For a shuffle it reruns the later stages, or aborts.
 */
public final class KeptInput {
  private static final int ROWS = 0;

  private final int sources;
  private final RowLayout layout;
  private final BlockShuffle shuffle;

  public KeptInput(
      OperatorInput input,
      List<Attribute> columns,
      Summary.Summarizer summarizer,
      OperatorSetup setup,
      Shuffles.RowChecksums checksums) {
    sources = input.partitions();
    layout = new RowLayout(columns, List.of(), 0);
    shuffle = new BlockShuffle(input, new Routing.Keeping(layout, summarizer), setup, checksums);
  }

  /** Runs the job that computes the input, and gives each partition's summary. */
  public List<byte[]> summaries() {
    RDD<byte[]> summaries =
        Scala.mapPartitions(
            ofEachMap(Summary.PARTITION), byte[].class, (source, one) -> one.map(Summary::read));
    return Scala.collect(summaries, IntStream.range(0, sources));
  }

  public OperatorInput rows() {
    RowLayout columns = layout;
    return new OperatorInput(ofEachMap(ROWS), blocks -> new KeptBlocks(blocks, columns));
  }

  private RDD<TaggedBlock> ofEachMap(int partition) {
    return shuffle
        .read(
            IntStream.range(0, sources)
                .mapToObj(map -> new PartialMapperPartitionSpec(map, partition, partition + 1))
                .toArray(ShufflePartitionSpec[]::new))
        .blocks();
  }

  private static final class KeptBlocks implements InputCursor {
    final Iterator<TaggedBlock> blocks;
    final BlockCodec codec;
    final RowBatch rows = new RowBatch();
    final UnsafeRow row;

    KeptBlocks(Iterator<TaggedBlock> blocks, RowLayout layout) {
      this.blocks = blocks;
      codec = new BlockCodec(layout.schema());
      row = new UnsafeRow(layout.fields());
    }

    @Override
    public boolean feed(InputSink sink) {
      if (!blocks.hasNext()) {
        return false;
      }
      byte[] block = blocks.next().array();
      if (!sink.offerBlock(block)) {
        codec.decode(block, 0, rows);
        for (int i = 0; i < rows.rows(); i++) {
          BatchRows.point(row, rows, i);
          sink.addRow(row);
        }
      }
      return true;
    }
  }
}
