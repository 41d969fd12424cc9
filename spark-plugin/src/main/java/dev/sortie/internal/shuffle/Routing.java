package dev.sortie.internal.shuffle;

import dev.sortie.arrow.internal.BlockFormat;
import dev.sortie.arrow.internal.Ordering;
import dev.sortie.arrow.internal.Partitioner;
import dev.sortie.arrow.internal.Tag;
import dev.sortie.internal.Scala;
import dev.sortie.internal.rows.BatchLoader;
import dev.sortie.internal.rows.RowLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;

/** How an exchange's rows find their partitions. It travels to the map tasks. */
public sealed interface Routing extends Serializable {
  RowLayout layout();

  int partitions();

  Partitioner.Rule rule(BufferAllocator allocator);

  static Routing single(List<Attribute> input) {
    return new ById(new RowLayout(input, List.of(), 0), 1);
  }

  /** Spark evaluates its own hash, so each row goes where Spark's exchange would send it. */
  static Routing hash(List<Attribute> input, HashPartitioning hash) {
    SortOrder id =
        new SortOrder(
            hash.partitionIdExpression(),
            Ascending$.MODULE$,
            NullsFirst$.MODULE$,
            Scala.seq(List.of()));
    return new ById(new RowLayout(input, List.of(id), 1), hash.numPartitions());
  }

  /** The layout's only key, if it has one, is the partition. */
  record ById(RowLayout layout, int partitions) implements Routing {
    @Override
    public Partitioner.Rule rule(BufferAllocator allocator) {
      return new Partitioner.ById(partitions);
    }
  }

  /**
   * By ranges of the layout's keys.
   *
   * @param bounds ascending rows of the keys' values
   * @param boundsLayout the layout of those rows
   */
  record ByRange(RowLayout layout, RowLayout boundsLayout, List<UnsafeRow> bounds)
      implements Routing {
    @Override
    public int partitions() {
      return bounds.size() + 1;
    }

    @Override
    public Partitioner.Rule rule(BufferAllocator allocator) {
      Ordering ordering = boundsLayout.ordering();
      BlockFormat format = new BlockFormat(ordering.keyTypes());
      List<byte[]> blocks = new ArrayList<>();
      try (BatchLoader loader =
          new BatchLoader(
              boundsLayout,
              0,
              allocator,
              batch -> blocks.add(format.encode(batch.keys(ordering), Tag.NONE)))) {
        bounds.forEach(loader::add);
        loader.flush();
      }
      return new Partitioner.ByRange(blocks);
    }
  }
}
