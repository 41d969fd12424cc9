package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * Passes on a reducer's blocks, each valid until the next is asked for, and fails at their end if
 * any is missing. They may come in any order.
 */
public final class CompleteBlocks extends AbstractIterator<TaggedBlock> {
  private final FrameSource frames;
  private final FrameBlocks blocks = new FrameBlocks();

  /**
   * For each map task and partition that is not whole yet, the blocks that came, less as many as
   * the last one says there are.
   */
  private final Map<BlockTag, Integer> surplus = new HashMap<>();

  /** By map task. */
  private final Map<Integer, Integer> wholePartitions = new HashMap<>();

  private @Nullable Frame waiting;
  private boolean isInLastFrame;

  public CompleteBlocks(FrameSource frames) {
    this.frames = frames;
  }

  @Override
  public boolean hasNext() {
    if (blocks.hasNext() || waiting != null) {
      return true;
    }
    waiting = frames.nextFrame();
    if (waiting == null) {
      requireAll();
    }
    return waiting != null;
  }

  @Override
  public TaggedBlock next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Frame frame = waiting;
    waiting = null;
    isInLastFrame = frame == null ? isInLastFrame : frame.isLast();
    TaggedBlock block = frame == null ? blocks.next() : blocks.first(frame);
    count(block.tag(), isInLastFrame && !blocks.hasNext());
    frames.countRows(BlockCodec.rows(block.array()));
    return block;
  }

  private void count(BlockTag tag, boolean isLast) {
    BlockTag first = new BlockTag(tag.source(), tag.partition(), 0);
    if (surplus.merge(first, isLast ? -tag.sequence() : 1, Integer::sum) == 0) {
      surplus.remove(first);
      wholePartitions.merge(tag.source(), 1, Integer::sum);
    }
  }

  private void requireAll() {
    if (frames.hasWholeOutputs() && !surplus.isEmpty()) {
      throw truncated(surplus.keySet().iterator().next().source());
    }
    frames
        .promisedPartitions()
        .forEach(
            (mapIndex, partitions) -> {
              if (!partitions.equals(wholePartitions.get(mapIndex))) {
                throw truncated(mapIndex);
              }
            });
  }

  private RuntimeException truncated(int mapIndex) {
    return frames.failure(
        mapIndex,
        new IOException(
            "A shuffle block of Sortie's is truncated: some of map task %d's rows are missing"
                .formatted(mapIndex)));
  }
}
