package dev.sortie.internal.transport;

import java.nio.ByteBuffer;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Joins a partition's successive small blocks in one compressed frame, which has the first one's
 * tag. A task with many small buffers would otherwise lose what repeats between them, which Spark's
 * stream finds.
 */
final class BundledFrames implements Iterator<Frame> {
  /** As far back as LZ4 looks. */
  private static final int BUNDLE_BYTES = 64 << 10;

  private final Iterator<Frame> frames;
  private final BlockCompressor compressor;

  /** The frame that ended a bundle by not being part of it. */
  private @Nullable Frame waiting;

  BundledFrames(Iterator<Frame> frames, BlockCompressor compressor) {
    this.frames = frames;
    this.compressor = compressor;
  }

  @Override
  public boolean hasNext() {
    return waiting != null || frames.hasNext();
  }

  @Override
  public Frame next() {
    Frame first = waiting != null ? waiting : frames.next();
    waiting = null;
    if (!compressor.awaitsBundle(first)) {
      return first;
    }
    Frame last = first;
    while (compressor.addToBundle(last) < BUNDLE_BYTES && !last.isLast()) {
      Frame next = frames.next();
      if (!compressor.awaitsBundle(next)) {
        waiting = next;
        break;
      }
      last = next;
    }
    ByteBuffer body = compressor.endBundle();
    return new Frame(
        first.tag(), last.isLast(), true, body.array(), body.arrayOffset(), body.limit());
  }
}
