package dev.sortie.internal.shuffle;

import dev.sortie.arrow.internal.BlockFormat;
import dev.sortie.arrow.internal.Tag;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Passes on a reader's blocks, and fails at their end if some are missing: Spark takes a shuffle
 * file that was cut short for one that ends there.
 *
 * <p>What a map task sent to one partition is a segment. Each ends with a mark, a block of no rows
 * whose sequence number names the task's next partition that has a segment, since Spark fetches
 * neighbouring segments as one stream.
 */
final class CompleteBlocks extends AbstractIterator<byte[]> {
  private record Segment(int source, int partition) {}

  private final Iterator<byte[]> blocks;
  private final int endPartition;
  private final Set<Segment> expected = new HashSet<>();
  private final Set<Segment> ended = new HashSet<>();
  private byte @Nullable [] ahead;

  /** The reader's partitions are those before {@code endPartition}, from some start on. */
  CompleteBlocks(Iterator<byte[]> blocks, int endPartition) {
    this.blocks = blocks;
    this.endPartition = endPartition;
  }

  static byte[] endMark(int source, int partition, int nextPartition) {
    return BlockFormat.mark(new Tag(source, partition, nextPartition));
  }

  @Override
  public boolean hasNext() {
    while (ahead == null && blocks.hasNext()) {
      byte[] block = blocks.next();
      Tag tag = BlockFormat.tag(block);
      if (BlockFormat.rows(block) > 0) {
        expected.add(new Segment(tag.source(), tag.partition()));
        ahead = block;
      } else {
        ended.add(new Segment(tag.source(), tag.partition()));
        if (tag.sequence() < endPartition) {
          expected.add(new Segment(tag.source(), tag.sequence()));
        }
      }
    }
    if (ahead == null) {
      expected.removeAll(ended);
      if (!expected.isEmpty()) {
        Segment cut = expected.iterator().next();
        throw new UncheckedIOException(
            new IOException(
                "A shuffle block of Sortie's is truncated: map task %d's rows for partition %d end early"
                    .formatted(cut.source, cut.partition)));
      }
    }
    return ahead != null;
  }

  @Override
  public byte[] next() {
    byte[] block = hasNext() ? ahead : null;
    if (block == null) {
      throw new NoSuchElementException();
    }
    ahead = null;
    return block;
  }
}
