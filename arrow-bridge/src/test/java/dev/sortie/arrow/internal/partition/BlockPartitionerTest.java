package dev.sortie.arrow.internal.partition;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.external.BlockSequencer;
import dev.sortie.arrow.internal.external.ExternalSorter;
import dev.sortie.arrow.internal.external.ExternalSorterTest;
import dev.sortie.arrow.internal.external.RangePartitionSorter;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TestTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

public class BlockPartitionerTest {
  @Property(tries = 40, seed = "4", shrinking = ShrinkingMode.OFF)
  void tiesKeepInputOrderThroughPartitionsWhoseBlocksArriveShuffled(@ForAll long seed) {
    Random random = new Random(seed);
    ModelRows model =
        ModelRows.random(random, 3 + random.nextInt(random.nextInt(6) == 0 ? 30_000 : 3000));
    int maxRunRows =
        List.of(1 + model.rows().size() / 300, 1 + model.rows().size() / 7, Integer.MAX_VALUE)
            .get(random.nextInt(3));
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, random.nextBoolean() ? 0 : 1 << 30)) {
      assertEquals(model.sorted(), exchangeAndSort(model, task.context(CPU, maxRunRows), random));
    }
  }

  /** Partitions two halves of the rows into four ranges, and sorts those as one reducer. */
  public static List<List<String>> exchangeAndSort(
      ModelRows model, OperatorContext context, Random random) {
    List<TaggedBlock> blocks = new ArrayList<>();
    int rows = model.rows().size();
    for (int source = 0; source < 2; source++) {
      partition(
          model,
          model.rows().subList(source * rows / 2, (source + 1) * rows / 2),
          source,
          context,
          blocks);
    }
    Collections.shuffle(blocks, random);
    BlockSequencer ordered =
        new BlockSequencer(context.store(), model.schema().withoutKeys(), true);
    blocks.forEach(ordered::add);
    try (ExternalSorter sorter = new ExternalSorter(context, model.schema(), null)) {
      return model.read(new RangePartitionSorter(context, ordered, sorter));
    }
  }

  private static void partition(
      ModelRows model,
      List<List<String>> rows,
      int source,
      OperatorContext context,
      List<TaggedBlock> blocks) {
    BlockPartitioner.Output output =
        new BlockPartitioner.Output() {
          @Override
          public void block(int partition, byte[] block, int length) {
            blocks.add(
                new TaggedBlock(
                    new BlockTag(source, partition, blocks.size()),
                    Arrays.copyOf(block, length + BlockCodec.SLACK_BYTES),
                    length));
          }

          @Override
          public boolean wantsRows() {
            return false;
          }

          @Override
          public void rows(BatchView seen, long partitions) {
            throw new AssertionError("no rows were wanted");
          }
        };
    try (var partitioner =
        new BlockPartitioner(
            context, model.schema(), 4, firstRowsAsBounds(model, context), output)) {
      new ModelRows(model.schema(), rows)
          .feed(
              context.engine().allocator(),
              700,
              batch -> {
                partitioner.add(batch);
                // As a sort in the same task would.
                if (blocks.size() % 3 == 1) {
                  synchronized (context.memory()) {
                    context.claimSlab(1);
                  }
                }
              });
      partitioner.finish();
    }
  }

  private static List<byte[]> firstRowsAsBounds(ModelRows model, OperatorContext context) {
    BlockCodec keys = new BlockCodec(model.schema().onlyKeys());
    List<byte[]> bounds = new ArrayList<>();
    new ModelRows(
            model.schema(), model.rows().subList(0, 3).stream().sorted(model.comparator()).toList())
        .feed(
            context.engine().allocator(),
            2,
            batch ->
                keys.encode(
                    batch.keys(model.schema()),
                    2,
                    (block, length) ->
                        bounds.add(Arrays.copyOf(block, length + BlockCodec.SLACK_BYTES))));
    return bounds;
  }
}
