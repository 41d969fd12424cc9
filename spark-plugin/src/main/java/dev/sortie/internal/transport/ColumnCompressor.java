package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockCodec.ColumnExtent;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.framing.CompressionTrials;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compresses those columns of a block where it pays: prose by LZ4, and text of few letters by its
 * {@link SmallAlphabet}. Most columns are small enough already, and move only once, into the body.
 *
 * <pre>
 * body   | the block's length: 4 | piece | piece | ...
 * piece  | method: 1 | length: 4 | stored length: 4 | bytes |
 * </pre>
 */
final class ColumnCompressor {
  private static final byte AS_IT_IS = 0;
  private static final byte LZ4 = 1;
  private static final byte ALPHABET = 2;
  private static final int PIECE_HEADER_BYTES = 9;
  private static final int MIN_COLUMN_BYTES = 128;
  private static final double WORST_RATIO = 0.8;

  /** LZ4 takes longest over the short repeats that coded words leave. */
  private static final double WORST_CODED_RATIO = 0.6;

  private static final int BLOCKS_BETWEEN_TRIALS = 63;
  private static final ColumnMethod BY_LZ4 = new ColumnMethod(null);

  private final BlockCodec codec;
  private final List<CompressionTrials<ColumnMethod>> trials;
  private final List<BodyPiece> pieces = new ArrayList<>();

  /** The bytes of the block's compressed pieces, and after them those of the last attempt. */
  private byte[] compressed = new byte[0];

  private int compressedEnd;
  private BodyPiece attempted = new BodyPiece(AS_IT_IS, 0, 0, 0);

  /** An alphabet, or without one LZ4. */
  private record ColumnMethod(@Nullable SmallAlphabet alphabet) {}

  /** The block's bytes from one index to another, which become so many. */
  private record BodyPiece(byte method, int from, int to, int stored) {}

  ColumnCompressor(BlockCodec codec, int columns) {
    this.codec = codec;
    trials =
        Stream.generate(() -> new CompressionTrials<ColumnMethod>(BLOCKS_BETWEEN_TRIALS))
            .limit(columns)
            .toList();
  }

  /** Returns null if no column shrinks. */
  @Nullable FrameBody compress(byte[] block, int length) {
    pieces.clear();
    compressedEnd = 0;
    List<ColumnExtent> columns = codec.extents(block);
    int done = 0;
    for (int i = 0; i < trials.size(); i++) {
      if (shrinks(trials.get(i), block, columns.get(i))) {
        addAsItIs(done, attempted.from);
        pieces.add(attempted);
        compressedEnd += attempted.stored;
        done = attempted.to;
      }
    }
    if (done == 0) {
      return null;
    }
    addAsItIs(done, length);
    int bytes = pieces.stream().mapToInt(piece -> PIECE_HEADER_BYTES + piece.stored).sum();
    return new FrameBody(
        true, Integer.BYTES + bytes, (array, start) -> write(block, length, array, start));
  }

  private boolean shrinks(
      CompressionTrials<ColumnMethod> trial, byte[] block, ColumnExtent column) {
    int length = column.end() - column.start();
    return length >= MIN_COLUMN_BYTES
        && trial.compress(
                length,
                column.isCoded() ? WORST_CODED_RATIO : WORST_RATIO,
                () -> methods(block, column),
                method -> attempt(method.alphabet, block, column))
            != null
        // It must save more than the headers of two pieces.
        && attempted.stored + 2 * PIECE_HEADER_BYTES < attempted.to - attempted.from;
  }

  /** An alphabet is several times as quick as LZ4. */
  private static List<ColumnMethod> methods(byte[] block, ColumnExtent column) {
    boolean hasText = column.plainBinary() != 0 && column.plainBinary() < column.end();
    SmallAlphabet alphabet =
        hasText ? SmallAlphabet.of(block, column.plainBinary(), column.end()) : null;
    return alphabet == null ? List.of(BY_LZ4) : List.of(new ColumnMethod(alphabet), BY_LZ4);
  }

  /** Returns the bytes that the column then takes. */
  private int attempt(@Nullable SmallAlphabet alphabet, byte[] block, ColumnExtent column) {
    int from = alphabet == null ? column.start() : column.plainBinary();
    int length = column.end() - from;
    if (alphabet == null) {
      reserve(DirectLz4.maxLength(length));
      int end = DirectLz4.compress(block, from, length, compressed, compressedEnd);
      attempted = new BodyPiece(LZ4, from, column.end(), end - compressedEnd);
    } else if (from == 0) {
      // This block has the column in another encoding.
      return column.end() - column.start();
    } else {
      reserve(alphabet.packedBytes(length) + Long.BYTES);
      if (!alphabet.pack(block, from, column.end(), compressed, compressedEnd)) {
        return CompressionTrials.UNFIT;
      }
      attempted = new BodyPiece(ALPHABET, from, column.end(), alphabet.packedBytes(length));
    }
    return from - column.start() + attempted.stored;
  }

  private void reserve(int bytes) {
    int needed = compressedEnd + bytes;
    if (compressed.length < needed) {
      compressed = Arrays.copyOf(compressed, needed + Math.min(needed, 64 << 10));
    }
  }

  private void addAsItIs(int from, int to) {
    if (to > from) {
      pieces.add(new BodyPiece(AS_IT_IS, from, to, to - from));
    }
  }

  private void write(byte[] block, int length, byte[] array, int start) {
    ByteBuffer body = ByteBuffer.wrap(array).position(start).putInt(length);
    int next = 0;
    for (BodyPiece piece : pieces) {
      body.put(piece.method).putInt(piece.to - piece.from).putInt(piece.stored);
      if (piece.method == AS_IT_IS) {
        body.put(block, piece.from, piece.stored);
      } else {
        body.put(compressed, next, piece.stored);
        next += piece.stored;
      }
    }
  }

  /** Decompresses a frame of pieces, into an array of at least a length. */
  static TaggedBlock decompress(Frame frame, IntFunction<byte[]> buffers) {
    byte[] in = frame.array();
    ByteBuffer body = ByteBuffer.wrap(in, frame.start(), frame.length());
    int length = body.getInt();
    byte[] block = buffers.apply(length + BlockCodec.SLACK_BYTES);
    for (int at = 0; at < length; ) {
      byte method = body.get();
      int piece = body.getInt();
      int stored = body.getInt();
      switch (method) {
        case LZ4 -> DirectLz4.decompress(in, body.position(), block, at, piece);
        case ALPHABET -> SmallAlphabet.unpack(in, body.position(), block, at, at + piece);
        default -> System.arraycopy(in, body.position(), block, at, piece);
      }
      body.position(body.position() + stored);
      at += piece;
    }
    return new TaggedBlock(frame.tag(), block, length);
  }
}
