package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockSequencerTest {
  private static final int SOURCES = 5;
  private static final int PARTITIONS = 2;
  private static final int STREAM_ROWS = 20_000;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void blocksThatOutgrowMemorySpillOnceAndKeepTheirTiesInOrder(long seed) {
    Random random = new Random(seed);
    ModelRows model =
        ModelRows.random(
            random,
            SOURCES * PARTITIONS * STREAM_ROWS,
            List.of(ColumnType.INT8, ColumnType.INT64),
            List.of(new KeyColumn(0, KeyColumn.Kind.SIGNED, false, true)));
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 20);
        ExternalSorter sorter =
            ExternalSorter.ofUnorderedInput(task.context(CPU, Integer.MAX_VALUE), model.schema())) {
      BlockSequencer blocks = new BlockSequencer(task.store, model.schema().withoutKeys(), false);
      blocks.addWhileTheyFit(inAnyOrder(model, engine, random).iterator());
      assertTrue(blocks.areOutOfOrder());
      assertEquals(0, task.statistics.spilledBytes);
      blocks.onNewOrigin(sorter::setOrigin);
      while (blocks.hasNext()) {
        sorter.add(blocks.nextBlock());
      }
      assertEquals(model.sorted(), model.finish(sorter));
      long rowAndKeyBytes = 32 + 7;
      assertTrue(
          task.statistics.spilledBytes <= rowAndKeyBytes * model.rows().size(),
          task.statistics.spilledBytes + " bytes");
    }
  }

  /** As they are fetched: the blocks of each source and partition stay together. */
  private static List<TaggedBlock> inAnyOrder(ModelRows model, Engine engine, Random random) {
    BlockCodec codec = new BlockCodec(model.schema().withoutKeys());
    List<List<TaggedBlock>> streams = new ArrayList<>();
    for (int i = 0; i < SOURCES * PARTITIONS; i++) {
      int index = i;
      List<TaggedBlock> stream = new ArrayList<>();
      BlockCodec.BlockConsumer tagger =
          (block, length) ->
              stream.add(
                  new TaggedBlock(
                      new BlockTag(index / PARTITIONS, index % PARTITIONS, stream.size()),
                      block.clone(),
                      length));
      new ModelRows(model.schema(), model.rows().subList(i * STREAM_ROWS, (i + 1) * STREAM_ROWS))
          .feed(engine.allocator(), 1000, batch -> codec.encode(batch, 1000, tagger));
      streams.add(stream);
    }
    Collections.shuffle(streams, random);
    return streams.stream().flatMap(List::stream).toList();
  }
}
