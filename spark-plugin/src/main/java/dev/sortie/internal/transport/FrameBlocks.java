package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BareBlocks;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.store.ReusedBuffer;
import java.nio.ByteBuffer;

/** Gives the blocks of frames whose checksums are right, each valid until the next is asked for. */
final class FrameBlocks {
  private final ReusedBuffer blocks = new ReusedBuffer();
  private final BareBlocks bundle = new BareBlocks();
  private BlockTag tag = new BlockTag(0, 0, 0);

  TaggedBlock first(Frame frame) {
    tag = frame.tag();
    if (!frame.isCompressed()) {
      return new TaggedBlock(tag, frame.array(), frame.length());
    }
    int length = ByteBuffer.wrap(frame.array()).getInt(frame.start());
    if (length >= 0) {
      return ColumnCompressor.decompress(frame, blocks);
    }
    DirectLz4.decompress(
        frame.array(), frame.start() + Integer.BYTES, bundle.refill(~length), 0, ~length);
    return bundle.take(tag, blocks);
  }

  /** Whether the last frame has more. */
  boolean hasNext() {
    return !bundle.isEmpty();
  }

  TaggedBlock next() {
    tag = new BlockTag(tag.source(), tag.partition(), tag.sequence() + 1);
    return bundle.take(tag, blocks);
  }
}
