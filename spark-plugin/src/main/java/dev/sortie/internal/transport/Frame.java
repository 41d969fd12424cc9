package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.framing.Framing;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A block, or a bundle of small ones, as the shuffle holds it. A frame stands alone, so Spark may
 * reorder and concatenate them.
 *
 * <p>It is written as {@link Framing} says, with this label:
 *
 * <pre>
 * | source: 4 | partition: 4 | sequence and flags: 4 |
 * </pre>
 *
 * @param isLast whether the map task has no more for the partition. Spark takes a file that was cut
 *     short for one that ends there, and this shows it.
 * @param isCompressed whether the body is a {@link BlockCompressor}'s, or the block itself
 */
@SuppressWarnings({
  "ArrayRecordComponent",
  "ByteBufferBackingArray"
}) // Views of arrays, never compared.
public record Frame(
    BlockTag tag, boolean isLast, boolean isCompressed, byte[] array, int start, int length) {
  private static final int LABEL_BYTES = 12;
  static final int HEADER_BYTES = Framing.HEADER_BYTES + LABEL_BYTES;
  private static final int LAST = 1;
  private static final int COMPRESSED = 2;
  private static final int FLAG_BITS = 2;

  Frame asLast() {
    return new Frame(tag, true, isCompressed, array, start, length);
  }

  void writeTo(OutputStream out) throws IOException {
    int flags = (isLast ? LAST : 0) | (isCompressed ? COMPRESSED : 0);
    ByteBuffer label =
        ByteBuffer.allocate(LABEL_BYTES)
            .putInt(tag.source())
            .putInt(tag.partition())
            .putInt(tag.sequence() << FLAG_BITS | flags);
    Framing.write(out, label.array(), ByteBuffer.wrap(array, start, length));
  }

  /**
   * Reads the next frame, or returns null at the end of the stream.
   *
   * @param buffers gives an array of at least a length
   */
  static @Nullable Frame read(InputStream in, IntFunction<byte[]> buffers) throws IOException {
    ByteBuffer label = ByteBuffer.allocate(LABEL_BYTES);
    ByteBuffer body =
        Framing.read(
            in,
            label.array(),
            length -> ByteBuffer.wrap(buffers.apply(length + BlockCodec.SLACK_BYTES), 0, length));
    if (body == null) {
      return null;
    }
    int flags = label.getInt(8);
    BlockTag tag = new BlockTag(label.getInt(0), label.getInt(4), flags >>> FLAG_BITS);
    return new Frame(
        tag, (flags & LAST) != 0, (flags & COMPRESSED) != 0, body.array(), 0, body.limit());
  }
}
