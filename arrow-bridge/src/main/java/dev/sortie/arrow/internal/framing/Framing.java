package dev.sortie.arrow.internal.framing;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The form of a block in a shuffle file and in a spill file. A frame is checked before any codec
 * sees its body. The label is the caller's, who knows its length. The buffers are views of arrays.
 *
 * <pre>
 * | the body's length: 4 | that, inverted: 4 | CRC-32C of the rest: 4 | label | body |
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // As it says.
public final class Framing {
  public static final int HEADER_BYTES = 12;

  private Framing() {}

  public static void write(OutputStream out, byte[] label, ByteBuffer body) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(HEADER_BYTES + label.length);
    head.putInt(body.remaining()).putInt(~body.remaining()).putInt(checksum(label, body));
    out.write(head.put(label).array());
    out.write(body.array(), body.position(), body.remaining());
  }

  /**
   * Fills the label and returns the body of the next frame, or returns null at the stream's end.
   *
   * @param room gives the place for a body of a length
   * @throws EOFException if the stream ends within the frame
   */
  public static @Nullable ByteBuffer read(
      InputStream in, byte[] label, IntFunction<ByteBuffer> room) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(HEADER_BYTES + label.length);
    int read = in.readNBytes(head.array(), 0, head.capacity());
    if (read == 0) {
      return null;
    }
    if (read < head.capacity()) {
      throw new EOFException();
    }
    int length = head.getInt();
    if (length < 0 || head.getInt() != ~length) {
      throw new CorruptFrameException("its length is damaged");
    }
    int checksum = head.getInt();
    head.get(label);
    ByteBuffer body = room.apply(length);
    if (in.readNBytes(body.array(), body.position(), length) < length) {
      throw new EOFException();
    }
    if (checksum(label, body) != checksum) {
      throw new CorruptFrameException("its checksum does not match");
    }
    return body;
  }

  private static int checksum(byte[] label, ByteBuffer body) {
    CRC32C crc = new CRC32C();
    crc.update(label);
    crc.update(body.array(), body.position(), body.remaining());
    return (int) crc.getValue();
  }
}
