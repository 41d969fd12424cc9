package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.RowSourceIterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import scala.collection.Iterator;

/**
 * An input that is computed once, however often it is read. Each partition is kept as a map output,
 * and read back whole and in order.
 *
 * <p>A cache would not do: after a retry that gave other rows, Spark would mix its old partitions
 * with new ones. For a shuffle it reruns the later stages, or aborts.
 */
public final class KeptInput {
  /** A task that reads less costs mostly its scheduling, so it reads several map outputs. */
  private static final long MIN_TASK_BYTES = 1 << 20;

  /** It fetches them one after another. */
  private static final int MAX_MAPS_PER_TASK = 64;

  private final SparkContext context;
  private final int sources;
  private final RowLayout layout;
  private final OperatorSetup setup;
  private final SummarizingStage firstPass;
  private final BlockShuffle shuffle;
  private final long bytes;

  /** Runs the job that computes the input. */
  public KeptInput(
      SparkContext context,
      OperatorInput input,
      List<Attribute> columns,
      PartitionSummary.Summarizer summarizer,
      OperatorSetup setup,
      Shuffles.RowChecksums checksums) {
    this.context = context;
    this.setup = setup;
    sources = input.partitions();
    layout = new RowLayout(columns, List.of(), 0);
    firstPass = new SummarizingStage(context, summarizer, IntStream.range(0, sources), true);
    shuffle =
        new BlockShuffle(input.through(firstPass), new Routing.InChunks(layout), setup, checksums);
    try {
      bytes = LongStream.of(shuffle.run().bytesByPartitionId()).sum();
    } catch (Exception e) {
      shuffle.delete();
      throw e;
    }
  }

  /** About what Spark's shuffle of these rows would take. */
  public long bytes() {
    return bytes;
  }

  /** Each partition's, in order. Only the first call gets them. */
  public List<byte[]> takeSummaries() {
    return firstPass.takeSummaries();
  }

  /** Runs a job that summarizes some of the partitions again. */
  public List<byte[]> summarize(PartitionSummary.Summarizer summarizer, int[] partitions) {
    var pass = new SummarizingStage(context, summarizer, IntStream.of(partitions), false);
    var noRows =
        new BlockShuffle(
            rows(1).through(pass), new Routing.ById(layout, 1), setup, Shuffles.RowChecksums.NONE);
    try {
      noRows.run();
    } finally {
      noRows.delete();
    }
    return pass.takeSummaries();
  }

  /** The rows in order. Small partitions are joined with their neighbours. */
  public OperatorInput rows() {
    long maps = MIN_TASK_BYTES * sources / Math.max(1, bytes);
    return rows((int) Math.max(1, Math.min(MAX_MAPS_PER_TASK, maps)));
  }

  /**
   * Makes the shuffle that reads these rows, runs its map stage, and deletes the rows. Should its
   * output be lost, Spark computes them again.
   */
  public BlockShuffle moveInto(Supplier<BlockShuffle> reader) {
    try {
      BlockShuffle made = reader.get();
      made.run();
      ShuffleCleanUp.joinRunningQuery(context, shuffle.dependency());
      return made;
    } finally {
      shuffle.delete();
    }
  }

  private OperatorInput rows(int mapsPerTask) {
    ShufflePartitionSpec[] tasks =
        IntStream.iterate(0, map -> map < sources, map -> map + mapsPerTask)
            .mapToObj(
                map ->
                    new CoalescedMapperPartitionSpec(
                        map, Math.min(sources, map + mapsPerTask), Routing.InChunks.CHUNKS))
            .toArray(ShufflePartitionSpec[]::new);
    RowLayout columns = layout;
    return new OperatorInput(shuffle.readInOrder(tasks), blocks -> new KeptBlocks(blocks, columns));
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
          RowSourceIterator.point(row, rows, i);
          sink.addRow(row);
        }
      }
      return true;
    }
  }
}
