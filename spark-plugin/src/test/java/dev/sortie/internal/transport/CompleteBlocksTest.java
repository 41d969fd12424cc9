package dev.sortie.internal.transport;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.internal.interop.Scala;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CompleteBlocksTest {
  private static final List<Frame> FRAMES =
      List.of(
          frame(0, 4, 0, false),
          frame(0, 4, 1, false),
          frame(0, 4, 2, true),
          frame(0, 5, 0, true),
          frame(1, 4, 0, false),
          frame(1, 4, 1, true));

  private static final Map<Integer, Integer> PROMISED = Map.of(0, 2, 1, 1);

  @Test
  void wholeOutputsPassInAnyOrder() {
    for (int seed = 0; seed < 20; seed++) {
      List<Frame> frames = new ArrayList<>(FRAMES);
      Collections.shuffle(frames, new Random(seed));
      assertEquals(frames.stream().map(Frame::tag).toList(), read(frames, PROMISED, true));
    }
  }

  @Test
  void anyMissingFrameIsBlamedOnItsMapTask() {
    for (int lost = 0; lost < FRAMES.size(); lost++) {
      List<Frame> frames = new ArrayList<>(FRAMES);
      int source = frames.remove(lost).tag().source();
      var error = assertThrows(UncheckedIOException.class, () -> read(frames, PROMISED, true));
      assertTrue(error.getMessage().contains("map task " + source), error.getMessage());
    }
  }

  @Test
  void withNoPromisesAPartialOutputIsFoundUnlessItMayBeSplit() {
    List<Frame> frames = FRAMES.subList(1, FRAMES.size());
    assertThrows(UncheckedIOException.class, () -> read(frames, Map.of(), true));
    assertEquals(frames.size(), read(frames, Map.of(), false).size());
  }

  private static Frame frame(int source, int partition, int sequence, boolean isLast) {
    return new Frame(new BlockTag(source, partition, sequence), isLast, false, new byte[16], 0, 8);
  }

  private static List<BlockTag> read(
      List<Frame> frames, Map<Integer, Integer> promised, boolean areWhole) {
    List<BlockTag> tags = new ArrayList<>();
    Scala.javaIterator(new CompleteBlocks(new ListedFrames(frames.iterator(), promised, areWhole)))
        .forEachRemaining(block -> tags.add(block.tag()));
    return tags;
  }

  private record ListedFrames(
      Iterator<Frame> frames, Map<Integer, Integer> promisedPartitions, boolean hasWholeOutputs)
      implements FrameSource {
    @Override
    public Frame nextFrame() {
      return frames.hasNext() ? frames.next() : null;
    }

    @Override
    public void countRows(long rows) {}

    @Override
    public RuntimeException failure(int mapIndex, IOException damage) {
      return new UncheckedIOException(damage);
    }
  }
}
