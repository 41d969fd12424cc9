package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.RowSourceIterator;
import java.util.Optional;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.Iterator;

/**
 * What an exchange gives its reader. Any operator can read it as rows, in the order that blocks
 * arrive. A sort recognises it, through whatever adaptive execution puts between them, and takes
 * the blocks.
 */
public final class ExchangeOutputRdd extends RDD<InternalRow> {
  private static final long serialVersionUID = 1L;

  private final RowLayout layout;
  private final boolean isRanged;
  private final boolean hasRowCounts;

  ExchangeOutputRdd(RDD<TaggedBlock> blocks, Routing routing) {
    super(blocks, Scala.tag(InternalRow.class));
    layout = routing.layout().withoutBounds();
    isRanged = routing instanceof Routing.ByRange;
    hasRowCounts = routing.hasRowCounts();
  }

  public RDD<TaggedBlock> blocks() {
    return hasRowCounts
        ? Scala.mapPartitions(
            blocksWithRowCounts(),
            TaggedBlock.class,
            (index, all) -> new RangeRowCounts().takeFrom(all))
        : blocksWithRowCounts();
  }

  public RDD<TaggedBlock> blocksWithRowCounts() {
    return firstParent(Scala.tag(TaggedBlock.class));
  }

  /** The order whose ranges the blocks' partitions are, if there is one. */
  public Optional<RowLayout> ranges() {
    return isRanged ? Optional.of(layout) : Optional.empty();
  }

  @Override
  public Partition[] getPartitions() {
    return blocksWithRowCounts().partitions();
  }

  @Override
  public Iterator<InternalRow> compute(Partition partition, TaskContext task) {
    Iterator<TaggedBlock> blocks =
        new RangeRowCounts().takeFrom(blocksWithRowCounts().iterator(partition, task));
    return new RowSourceIterator(
        layout.fields(),
        () -> new DecodedBlocks(blocks, new BlockCodec(layout.schema().withoutKeys())));
  }

  private record DecodedBlocks(Iterator<TaggedBlock> blocks, BlockCodec codec)
      implements RowSource {
    @Override
    public boolean hasNext() {
      return blocks.hasNext();
    }

    @Override
    public void next(RowBatch batch) {
      codec.decode(blocks.next().array(), 0, batch);
    }
  }
}
