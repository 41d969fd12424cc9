package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;

/**
 * Collects blocks of columns that arrive in any order, and gives them back in the order of their
 * tags.
 *
 * <p>Blocks that outgrow memory would spill twice: here, and as sorted runs. So it can stop
 * collecting, and pass the rest on as they come. The sort then needs their origins, to keep ties in
 * order.
 */
public final class BlockSequencer implements RowSource {
  private static final Comparator<BlockTag> BY_SOURCE =
      Comparator.comparingInt(BlockTag::source)
          .thenComparingInt(BlockTag::partition)
          .thenComparingInt(BlockTag::sequence);
  private static final Comparator<BlockTag> BY_PARTITION =
      Comparator.comparingInt(BlockTag::partition).thenComparing(BY_SOURCE);

  private record Arrival(BlockTag tag, StoredBlock block) {}

  private final BlockStore store;
  private final BlockCodec codec;
  private final boolean byPartition;
  private final PriorityQueue<Arrival> waiting;
  private Iterator<TaggedBlock> uncollected = Collections.emptyIterator();
  private LongConsumer originListener = origin -> {};
  private long origin = -1;

  /** The order is that of the input, or if asked, that within each partition. */
  public BlockSequencer(BlockStore store, SortSchema schema, boolean byPartition) {
    this.store = store;
    this.byPartition = byPartition;
    codec = new BlockCodec(schema);
    waiting =
        new PriorityQueue<>(
            Comparator.comparing(Arrival::tag, byPartition ? BY_PARTITION : BY_SOURCE));
  }

  public void add(TaggedBlock block) {
    waiting.add(new Arrival(block.tag(), store(store, codec, block.array(), block.length())));
  }

  /**
   * Collects blocks while the rows that are sorted together, a partition's or all, fit in memory.
   */
  public void addWhileTheyFit(Iterator<TaggedBlock> blocks) {
    Map<Integer, Long> rowBytes = new HashMap<>();
    while (blocks.hasNext()) {
      TaggedBlock block = blocks.next();
      add(block);
      long together =
          rowBytes.merge(
              byPartition ? block.tag().partition() : 0,
              (long) BlockCodec.rowBytes(block.array()),
              Long::sum);
      if (!store.canHold(together)) {
        uncollected = blocks;
        return;
      }
    }
  }

  /** Whether some blocks will come out of order. */
  public boolean areOutOfOrder() {
    return uncollected.hasNext();
  }

  /**
   * The listener hears, before a block is given, where it stands in the input if that has changed.
   */
  public void onNewOrigin(LongConsumer listener) {
    originListener = listener;
  }

  static StoredBlock store(BlockStore store, BlockCodec codec, byte[] block, int length) {
    return store.put(
        new StoredBlock(
            length, BlockCodec.rows(block), BlockCodec.rowBytes(block), codec.binaryBytes(block)),
        BlockStore.copyOf(block, length));
  }

  @Override
  public boolean hasNext() {
    return !waiting.isEmpty() || uncollected.hasNext();
  }

  int nextPartition() {
    return waiting.element().tag().partition();
  }

  public StoredBlock nextBlock() {
    if (waiting.isEmpty()) {
      add(uncollected.next());
    }
    Arrival next = waiting.remove();
    // The blocks of one source and partition arrive in order.
    long place = (long) next.tag().source() << Integer.SIZE | next.tag().partition();
    if (place != origin) {
      origin = place;
      originListener.accept(place);
    }
    return next.block();
  }

  @Override
  public void next(RowBatch batch) {
    StoredBlock block = nextBlock();
    store.read(block, (array, start) -> codec.decode(array, start, batch));
    store.free(block);
  }
}
