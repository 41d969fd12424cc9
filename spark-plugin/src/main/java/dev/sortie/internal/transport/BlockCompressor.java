package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BareBlocks;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockCodec.ColumnExtent;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.store.ReusedBuffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compresses those columns of a block where it pays: prose by LZ4, and text of few letters by its
 * {@link SmallAlphabet}. Most columns are small enough already.
 *
 * <p>Small blocks are compressed whole, several to a bundle, since what repeats there is headers,
 * or lies in different columns and blocks. A larger one is a bundle by itself if it would otherwise
 * take more than Spark's rows.
 *
 * <pre>
 * body   | the block's length: 4 | piece | piece | ...
 *     or | a bundle's length, inverted: 4 | its {@link BareBlocks}, by LZ4 |
 * piece  | method: 1 | length: 4 | stored length: 4 | bytes |
 * </pre>
 */
public final class BlockCompressor {
  private static final byte AS_IT_IS = 0;
  private static final byte LZ4 = 1;
  private static final byte ALPHABET = 2;

  private static final int PIECE_HEADER_BYTES = 9;
  private static final int MIN_BLOCK_BYTES = 4 << 10;
  private static final int MIN_BLOCK_ROWS = 32;
  private static final int MIN_COLUMN_BYTES = 128;
  private static final int MIN_MEAN_COLUMN_BYTES = 64;
  private static final double WORST_RATIO = 0.8;

  /** By default, Spark's codec finds no repeats that are further apart. */
  private static final int STOCK_WINDOW_BYTES = 32 << 10;

  /** LZ4 takes longest over the short repeats that coded words leave. */
  private static final double WORST_CODED_RATIO = 0.6;

  /** A column keeps its method for this many blocks, and then all are tried again. */
  private static final int BLOCKS_BETWEEN_TRIALS = 63;

  /** Compressing a larger block whole must save a little, to be worth its time. */
  private static final double WORST_WHOLE_RATIO = 0.97;

  private static final int BLOCKS_BETWEEN_WHOLE_TRIALS = 15;

  /** Beyond this it is one huge row, which is not worth two more copies. */
  private static final int MAX_WHOLE_BYTES = 1 << 20;

  private final BlockCodec codec;
  private final Choice[] choices;
  private final ReusedBuffer trials = new ReusedBuffer();
  private final ReusedBuffer bodies = new ReusedBuffer();
  private final ReusedBuffer bundleBodies = new ReusedBuffer();
  private final BareBlocks bundle = new BareBlocks();

  /** The outcome of the last comparison of the two ways. */
  private boolean isWholeSmaller;

  private int untilWholeTrial;

  /** How one column is compressed. */
  private static final class Choice {
    byte method;
    @Nullable SmallAlphabet alphabet;
    int untilNextTrial;
  }

  public BlockCompressor(BlockCodec codec, int columns) {
    this.codec = codec;
    choices = Stream.generate(Choice::new).limit(columns).toArray(Choice[]::new);
  }

  /**
   * Returns the body, which the next call reuses, or null if the block is better as it is, or is
   * left for a bundle.
   *
   * @param stockBytes about what Spark's shuffle would write for the rows
   */
  public @Nullable ByteBuffer compress(byte[] block, int length, long stockBytes) {
    if (isSmall(BlockCodec.rows(block), length)) {
      return null;
    }
    if (length > MAX_WHOLE_BYTES) {
      return byColumn(block, length);
    }
    boolean isSettled = untilWholeTrial > 0;
    untilWholeTrial -= isSettled ? 1 : 0;
    if (isSettled && isWholeSmaller) {
      return whole(block);
    }
    ByteBuffer byColumn = byColumn(block, length);
    int stored = byColumn == null ? length : byColumn.limit();
    if (isSettled || Frame.HEADER_BYTES + stored <= stockBytes) {
      return byColumn;
    }
    ByteBuffer whole = whole(block);
    isWholeSmaller = whole.limit() < WORST_WHOLE_RATIO * stored;
    untilWholeTrial = BLOCKS_BETWEEN_WHOLE_TRIALS;
    return isWholeSmaller ? whole : byColumn;
  }

  private ByteBuffer whole(byte[] block) {
    bundle.add(codec, block, 0);
    return endBundle();
  }

  /** A block of no rows has no columns, and holds something else. */
  boolean awaitsBundle(Frame frame) {
    if (frame.isCompressed()) {
      return false;
    }
    int rows = BlockCodec.rows(frame.array(), frame.start());
    return rows > 0 && isSmall(rows, frame.length());
  }

  private boolean isSmall(int rows, int length) {
    return length < Math.max(MIN_BLOCK_BYTES, MIN_MEAN_COLUMN_BYTES * choices.length)
        || (rows < MIN_BLOCK_ROWS && length < STOCK_WINDOW_BYTES);
  }

  /** Returns the bundle's bytes so far. */
  int addToBundle(Frame frame) {
    bundle.add(codec, frame.array(), frame.start());
    return bundle.length();
  }

  /** Returns the body, which the next call reuses. */
  ByteBuffer endBundle() {
    int length = bundle.length();
    byte[] body = bundleBodies.apply(Integer.BYTES + DirectLz4.maxLength(length));
    int end = DirectLz4.compress(bundle.array(), 0, length, body, Integer.BYTES);
    bundle.clear();
    return ByteBuffer.wrap(body, 0, end).putInt(0, ~length);
  }

  private @Nullable ByteBuffer byColumn(byte[] block, int length) {
    // A compressed piece saves more than the headers of two.
    ByteBuffer body = ByteBuffer.wrap(bodies.apply(4 + PIECE_HEADER_BYTES + length)).putInt(length);
    List<ColumnExtent> columns = codec.extents(block);
    int done = 0;
    for (int i = 0; i < choices.length; i++) {
      ColumnExtent column = columns.get(i);
      if (column.end() - column.start() >= MIN_COLUMN_BYTES) {
        if (choices[i].untilNextTrial-- <= 0) {
          choose(choices[i], block, column);
        }
        done = putColumn(choices[i], block, done, column, body);
      }
    }
    if (done == 0) {
      return null;
    }
    putAsItIs(block, done, length, body);
    return body.flip();
  }

  /** An alphabet is several times as quick, so LZ4 must beat it as it must beat no compression. */
  private void choose(Choice choice, byte[] block, ColumnExtent column) {
    int length = column.end() - column.start();
    int binaryBytes = column.plainBinary() == 0 ? 0 : column.end() - column.plainBinary();
    SmallAlphabet alphabet =
        binaryBytes == 0 ? null : SmallAlphabet.of(block, column.plainBinary(), column.end());
    int packed =
        alphabet == null ? length : length - binaryBytes + alphabet.packedBytes(binaryBytes);
    choice.method = pays(packed, length, column) ? ALPHABET : AS_IT_IS;
    if (pays(byLz4(block, column), choice.method == ALPHABET ? packed : length, column)) {
      choice.method = LZ4;
    }
    choice.alphabet = choice.method == ALPHABET ? alphabet : null;
    choice.untilNextTrial = BLOCKS_BETWEEN_TRIALS;
  }

  private static boolean pays(int stored, int length, ColumnExtent column) {
    return stored < (column.isCoded() ? WORST_CODED_RATIO : WORST_RATIO) * length;
  }

  private int byLz4(byte[] block, ColumnExtent column) {
    int length = column.end() - column.start();
    return DirectLz4.compress(
        block, column.start(), length, trials.apply(DirectLz4.maxLength(length)), 0);
  }

  /**
   * Writes the block from {@code done} up to the column's end, if that column shrinks, and returns
   * how far it is written.
   */
  private int putColumn(
      Choice choice, byte[] block, int done, ColumnExtent column, ByteBuffer body) {
    SmallAlphabet alphabet = choice.alphabet;
    int from = alphabet != null ? column.plainBinary() : column.start();
    int length = column.end() - from;
    int stored = length;
    if (choice.method == LZ4) {
      stored = byLz4(block, column);
    } else if (alphabet != null && from != 0) {
      int packed = alphabet.packedBytes(length);
      if (alphabet.pack(block, from, column.end(), trials.apply(packed + Long.BYTES))) {
        stored = packed;
      } else {
        choice.untilNextTrial = 0;
      }
    }
    if (stored + 2 * PIECE_HEADER_BYTES >= length) {
      return done;
    }
    putAsItIs(block, done, from, body);
    body.put(choice.method).putInt(length).putInt(stored).put(trials.apply(stored), 0, stored);
    return column.end();
  }

  private static void putAsItIs(byte[] block, int from, int to, ByteBuffer body) {
    if (to > from) {
      body.put(AS_IT_IS).putInt(to - from).putInt(to - from).put(block, from, to - from);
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
