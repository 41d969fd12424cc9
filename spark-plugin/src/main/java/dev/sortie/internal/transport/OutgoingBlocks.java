package dev.sortie.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.store.BlockStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A map task's blocks, which wait in its store until all are made, and then leave as frames in the
 * order of their partitions. Each buffer's come in that order already, so this only merges.
 */
public final class OutgoingBlocks {
  /** Each queue that is being read keeps one stored block in memory. */
  private static final int FAN_IN = 64;

  private final BlockStore store;
  private final int source;
  private final @Nullable BlockCompressor compressor;
  private final ByteBuffer staged = FrameQueue.newStagingBuffer();

  /** In input order. */
  private final List<FrameQueue> closed = new ArrayList<>();

  /** By partition, so that a reader can tell from the last frame how many there are. */
  private final Map<Integer, Integer> frameCounts = new HashMap<>();

  private FrameQueue open;

  public OutgoingBlocks(BlockStore store, int source, @Nullable BlockCompressor compressor) {
    this.store = store;
    this.source = source;
    this.compressor = compressor;
    open = new FrameQueue(store, staged, 0);
  }

  /**
   * Copies a block from the start of an array, and returns its bytes as a frame of its own.
   *
   * @param stockBytes about what Spark's shuffle would write for its rows
   */
  public int add(int partition, byte[] block, int length, long stockBytes) {
    return add(
        partition,
        block,
        length,
        compressor == null ? null : compressor.compress(block, length, stockBytes));
  }

  public int addUncompressed(int partition, byte[] block, int length) {
    return add(partition, block, length, null);
  }

  private int add(int partition, byte[] block, int length, @Nullable FrameBody compressed) {
    if (!open.canAppend(partition)) {
      closeQueue();
    }
    BlockTag tag =
        new BlockTag(source, partition, frameCounts.merge(partition, 1, Integer::sum) - 1);
    FrameBody body = compressed != null ? compressed : FrameBody.copyOf(false, block, 0, length);
    open.append(tag, body);
    return Frame.HEADER_BYTES + body.length();
  }

  private void closeQueue() {
    open.flush();
    closed.add(open);
    while (closed.size() >= FAN_IN
        && closed.get(closed.size() - FAN_IN).level == closed.get(closed.size() - 1).level) {
      List<FrameQueue> group = closed.subList(closed.size() - FAN_IN, closed.size());
      FrameQueue merged = new FrameQueue(store, staged, group.get(0).level + 1);
      for (QueueMerge merge = new QueueMerge(group); merge.hasNext(); ) {
        merge.take(queue -> queue.moveNextTo(merged));
      }
      merged.flush();
      group.clear();
      closed.add(merged);
    }
    open = new FrameQueue(store, staged, 0);
  }

  /** Ends the input. Each frame is valid until the next is taken. */
  public Iterator<Frame> frames() {
    return compressor == null ? merged() : new BundledFrames(merged(), compressor);
  }

  private Iterator<Frame> merged() {
    open.flush();
    closed.add(open);
    QueueMerge merge = new QueueMerge(closed);
    return new Iterator<>() {
      private FrameQueue lastRead = open;
      private @Nullable Frame frame;

      @Override
      public boolean hasNext() {
        return merge.hasNext();
      }

      @Override
      public Frame next() {
        lastRead.release();
        merge.take(
            queue -> {
              lastRead = queue;
              frame = queue.next(source);
            });
        Frame read = requireNonNull(frame);
        return merge.hasNext() && merge.nextPartition() == read.tag().partition()
            ? read
            : read.asLast();
      }
    };
  }

  /** Picks the queue with the lowest partition, and of several, the earliest. */
  private static final class QueueMerge {
    private final List<FrameQueue> queues;

    /** Each is a queue's next partition above its index. */
    private final PriorityQueue<Long> heads = new PriorityQueue<>();

    QueueMerge(List<FrameQueue> queues) {
      this.queues = queues;
      IntStream.range(0, queues.size()).forEach(this::offer);
    }

    private void offer(int index) {
      if (!queues.get(index).isEmpty()) {
        heads.add((long) queues.get(index).nextPartition() << 32 | index);
      }
    }

    boolean hasNext() {
      return !heads.isEmpty();
    }

    int nextPartition() {
      return (int) (heads.element() >>> 32);
    }

    /** The reader takes one entry of the queue. */
    void take(Consumer<FrameQueue> reader) {
      int index = heads.remove().intValue();
      reader.accept(queues.get(index));
      offer(index);
    }
  }
}
