package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.store.StoredBlock;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Blocks in the order of their partitions, which wait in a store. Small ones share a stored block,
 * since each of those keeps a handle on the heap even when it is on disk.
 *
 * <pre>
 * entry  | partition: 4 | sequence: 4 | length, inverted if it is compressed: 4 | body |
 * </pre>
 */
final class FrameQueue {
  /** From this size on, an entry is stored alone. */
  private static final int CHUNK_BYTES = 32 << 10;

  private static final int ENTRY_HEADER_BYTES = 12;

  private record Chunk(int firstPartition, StoredBlock entries, boolean isOneEntry) {}

  /** How many merges its blocks have been through. */
  final int level;

  private final BlockStore store;
  private final Deque<Chunk> chunks = new ArrayDeque<>();
  private final PinnedBlocks pin;

  /** Small entries that are not stored yet; the queues of a task take turns at it. */
  private final ByteBuffer staged;

  private ByteBuffer reading = ByteBuffer.allocate(0);
  private int lastPartition;

  FrameQueue(BlockStore store, ByteBuffer staged, int level) {
    this.store = store;
    this.staged = staged;
    this.level = level;
    pin = new PinnedBlocks(store);
  }

  static ByteBuffer newStagingBuffer() {
    return ByteBuffer.allocate(2 * CHUNK_BYTES);
  }

  boolean canAppend(int partition) {
    return partition >= lastPartition;
  }

  @SuppressWarnings("ByteBufferBackingArray") // It is from newStagingBuffer.
  void append(BlockTag tag, FrameBody body) {
    lastPartition = tag.partition();
    int length = ENTRY_HEADER_BYTES + body.length();
    if (length >= CHUNK_BYTES) {
      flush();
      StoredBlock alone =
          store.put(
              new StoredBlock(length, 0, 0, 0), (array, start) -> put(tag, body, array, start));
      chunks.add(new Chunk(lastPartition, alone, true));
      return;
    }
    put(tag, body, staged.array(), staged.position());
    if (staged.position(staged.position() + length).position() >= CHUNK_BYTES) {
      flush();
    }
  }

  private static void put(BlockTag tag, FrameBody body, byte[] array, int start) {
    ByteBuffer.wrap(array, start, ENTRY_HEADER_BYTES)
        .putInt(tag.partition())
        .putInt(tag.sequence())
        .putInt(body.isCompressed() ? ~body.length() : body.length());
    body.writer().access(array, start + ENTRY_HEADER_BYTES);
  }

  /** Stores the staged entries, as it must before it is read or another queue is appended to. */
  @SuppressWarnings("ByteBufferBackingArray") // It is from newStagingBuffer.
  void flush() {
    int length = staged.position();
    if (length > 0) {
      chunks.add(
          new Chunk(
              staged.getInt(0),
              store.put(
                  new StoredBlock(length, 0, 0, 0), BlockStore.copyOf(staged.array(), length)),
              false));
      staged.clear();
    }
  }

  boolean isEmpty() {
    return !reading.hasRemaining() && chunks.isEmpty();
  }

  int nextPartition() {
    return reading.hasRemaining()
        ? reading.getInt(reading.position())
        : chunks.element().firstPartition;
  }

  /** The frame is read in place, and is valid until {@link #release}. */
  Frame next(int source) {
    if (!reading.hasRemaining()) {
      StoredBlock entries = chunks.remove().entries;
      pin.addForLong(
          entries, (array, start) -> reading = ByteBuffer.wrap(array, start, entries.length));
      pin.own(List.of(entries));
    }
    BlockTag tag = new BlockTag(source, reading.getInt(), reading.getInt());
    int stored = reading.getInt();
    Frame frame =
        new Frame(
            tag,
            false,
            stored < 0,
            reading.array(),
            reading.position(),
            stored < 0 ? ~stored : stored);
    reading.position(reading.position() + frame.length());
    return frame;
  }

  void release() {
    if (!reading.hasRemaining()) {
      reading = ByteBuffer.allocate(0);
      pin.close();
    }
  }

  /** Moves the next entry to another queue, without a copy if it is stored alone. */
  void moveNextTo(FrameQueue other) {
    if (!reading.hasRemaining() && chunks.element().isOneEntry) {
      other.flush();
      other.chunks.add(chunks.remove());
    } else {
      Frame frame = next(0);
      other.append(
          frame.tag(),
          FrameBody.copyOf(frame.isCompressed(), frame.array(), frame.start(), frame.length()));
      release();
    }
  }
}
