package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.vectors.ColumnForm;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;

/** How an exchange's rows find their partitions. It travels to the map tasks. */
public sealed interface Routing extends Serializable {
  RowLayout layout();

  int partitions();

  /** How many partitions the keys choose between, before {@link #place}. */
  default int partitionsOfKeys() {
    return partitions();
  }

  /** The bounds that a back end is to search, as blocks. With none, the key is the partition. */
  default List<byte[]> boundBlocks(BufferAllocator allocator) {
    return List.of();
  }

  /**
   * The partition that a map task stores its next block in.
   *
   * @param found the one that the keys chose for the block's rows
   * @param previous the one that has the block before
   * @param previousBytes how much that holds
   */
  default int place(int found, int previous, long previousBytes) {
    return found;
  }

  /** Whether the map tasks write a {@link RangeRowCounts}. */
  default boolean hasRowCounts() {
    return false;
  }

  static Routing single(List<Attribute> input) {
    return new ById(new RowLayout(input, List.of(), 0), 1);
  }

  /** The hash is Spark's own, so each row goes where Spark's exchange would send it. */
  static Routing hash(List<Attribute> input, HashPartitioning hash) {
    return byId(input, hash.partitionIdExpression(), hash.numPartitions());
  }

  /**
   * Rows with a null key match nothing, so they may go anywhere. Spark deals them out in turn,
   * after a sort that would lose their order. Here they go by a hash of the row and of its input
   * partition, which a retry repeats in any order.
   */
  static Routing spreadingNulls(List<Attribute> input, HashPartitioning hash) {
    List<Expression> wholeRow = new ArrayList<>(List.of(new SparkPartitionID()));
    input.stream().filter(column -> ColumnForm.isFlat(column.dataType())).forEach(wholeRow::add);
    Expression spread =
        new HashPartitioning(Scala.seq(wholeRow), hash.numPartitions()).partitionIdExpression();
    Expression anyNull =
        Scala.list(hash.expressions()).stream()
            .<Expression>map(IsNull::new)
            .reduce(Or::new)
            .orElseThrow();
    return byId(input, new If(anyNull, spread, hash.partitionIdExpression()), hash.numPartitions());
  }

  private static Routing byId(List<Attribute> input, Expression partition, int partitions) {
    SortOrder id = RowLayout.ascending(partition);
    return new ById(new RowLayout(input, List.of(id), 1), partitions);
  }

  /** The layout's only key, if it has one, is the partition. */
  record ById(RowLayout layout, int partitions) implements Routing {}

  /**
   * Rows fill one partition after another, since Spark fetches a partition of a map's output whole.
   * Their number is fixed, so their size doubles from 16 MiB to 1 GiB. The last takes what is left
   * beyond 95 GiB.
   */
  record InChunks(RowLayout layout) implements Routing {
    static final int CHUNKS = 256;
    private static final long FIRST_BYTES = 16 << 20;
    private static final int CHUNKS_OF_A_SIZE = 32;
    private static final int DOUBLINGS = 6;

    @Override
    public int partitions() {
      return CHUNKS;
    }

    @Override
    public int partitionsOfKeys() {
      return 1;
    }

    @Override
    public int place(int found, int chunk, long bytes) {
      boolean isFull = bytes >= FIRST_BYTES << Math.min(DOUBLINGS, chunk / CHUNKS_OF_A_SIZE);
      return isFull && chunk < CHUNKS - 1 ? chunk + 1 : chunk;
    }
  }

  /**
   * By ranges of the layout's keys.
   *
   * @param bounds ascending rows of the keys' values
   * @param boundsLayout the layout of those rows
   */
  record ByRange(
      RowLayout layout, RowLayout boundsLayout, List<UnsafeRow> bounds, boolean hasRowCounts)
      implements Routing {
    public ByRange withRowCounts() {
      return new ByRange(layout, boundsLayout, bounds, true);
    }

    @Override
    public int partitions() {
      return bounds.size() + 1;
    }

    @Override
    public List<byte[]> boundBlocks(BufferAllocator allocator) {
      if (layout.findsRanges()) {
        return List.of();
      }
      SortSchema schema = boundsLayout.schema();
      BlockCodec codec = new BlockCodec(schema.onlyKeys());
      List<byte[]> blocks = new ArrayList<>();
      try (BatchLoader loader =
          new BatchLoader(
              boundsLayout,
              0,
              allocator,
              batch ->
                  codec.encode(
                      batch.keys(schema),
                      Integer.MAX_VALUE,
                      (block, length) ->
                          blocks.add(Arrays.copyOf(block, length + BlockCodec.SLACK_BYTES))))) {
        bounds.forEach(loader::addRow);
        loader.flush();
      }
      return blocks;
    }
  }
}
