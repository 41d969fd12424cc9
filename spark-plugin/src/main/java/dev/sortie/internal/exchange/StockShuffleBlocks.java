package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.executor.ExecutorState;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.transport.FetchedBlocks;
import dev.sortie.internal.transport.ShuffleFetch;
import dev.sortie.internal.transport.ShufflePath;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import scala.collection.AbstractIterator;

/**
 * The rows of Spark's own shuffle as blocks, tagged with their map task, so that a sort can put
 * ties in input order.
 */
public final class StockShuffleBlocks extends AbstractIterator<TaggedBlock> {
  private static final int BLOCKS_AT_ONCE = 8;

  private final ShuffleFetch fetch;
  private final RowLayout layout;
  private final BlockCodec codec;
  private final Deque<TaggedBlock> blocks = new ArrayDeque<>();
  private int mapIndex;
  private int partition;
  private int sequence;

  private StockShuffleBlocks(ShuffleFetch fetch, RowLayout layout) {
    this.fetch = fetch;
    this.layout = layout;
    codec = new BlockCodec(layout.schema());
  }

  /** Takes the rows that the exchange gave its reader. */
  public static RDD<TaggedBlock> of(RDD<InternalRow> rows, ShuffleExchangeExec exchange) {
    RowLayout layout = new RowLayout(Scala.list(exchange.output()), List.of(), 0);
    return new FetchedBlocks(
        (ShuffledRowRDD) rows,
        exchange.metrics(),
        ShufflePath.PORTABLE,
        fetch -> new StockShuffleBlocks(fetch, layout),
        false);
  }

  @Override
  public boolean hasNext() {
    if (blocks.isEmpty() && fetch.records().hasNext()) {
      load();
    }
    return !blocks.isEmpty();
  }

  private void load() {
    try (var loader =
        new BatchLoader(layout, 0, ExecutorState.get().engine().allocator(), this::encode)) {
      while (blocks.size() < BLOCKS_AT_ONCE && fetch.records().hasNext()) {
        if (fetch.currentMap() != mapIndex || fetch.currentPartition() != partition) {
          loader.flush();
          mapIndex = fetch.currentMap();
          partition = fetch.currentPartition();
        }
        loader.addRow((InternalRow) fetch.records().next()._2());
        fetch.countRows(1);
      }
      loader.flush();
    }
  }

  private void encode(BatchView rows) {
    codec.encode(
        rows,
        Integer.MAX_VALUE,
        (block, length) ->
            blocks.add(
                new TaggedBlock(
                    new BlockTag(mapIndex, partition, sequence++),
                    Arrays.copyOf(block, length + BlockCodec.SLACK_BYTES),
                    length)));
  }

  @Override
  public TaggedBlock next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return blocks.remove();
  }
}
