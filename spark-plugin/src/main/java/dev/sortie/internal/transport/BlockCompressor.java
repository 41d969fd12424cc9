package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BareBlocks;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.store.ReusedBuffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a shuffle's blocks are compressed. Most go {@linkplain ColumnCompressor by column}.
 *
 * <p>Small blocks are compressed whole, several to a bundle, since what repeats there is headers,
 * or lies in different columns and blocks. A larger one is a bundle by itself if it would otherwise
 * take more than Spark's rows.
 *
 * <pre>
 * bundle  | its length, inverted: 4 | its {@link BareBlocks}, by LZ4 |
 * </pre>
 */
public final class BlockCompressor {
  private static final int MIN_BLOCK_BYTES = 4 << 10;
  private static final int MIN_BLOCK_ROWS = 32;

  private static final int MIN_MEAN_COLUMN_BYTES = 64;

  /** By default, Spark's codec finds no repeats that are further apart. */
  private static final int STOCK_WINDOW_BYTES = 32 << 10;

  /** Compressing a larger block whole must save a little, to be worth its time. */
  private static final double WORST_WHOLE_RATIO = 0.97;

  private static final int BLOCKS_BETWEEN_WHOLE_TRIALS = 15;

  /** Beyond this it is one huge row, which is not worth two more copies. */
  private static final int MAX_WHOLE_BYTES = 1 << 20;

  private final BlockCodec codec;
  private final int columns;
  private final ColumnCompressor byColumn;
  private final ReusedBuffer bundleBodies = new ReusedBuffer();
  private final BareBlocks bundle = new BareBlocks();

  /** The outcome of the last comparison of the two ways. */
  private boolean isWholeSmaller;

  private int untilWholeTrial;

  public BlockCompressor(BlockCodec codec, int columns) {
    this.codec = codec;
    this.columns = columns;
    byColumn = new ColumnCompressor(codec, columns);
  }

  /**
   * Returns null if the block is better as it is, or is left for a bundle.
   *
   * @param stockBytes about what Spark's shuffle would write for the rows
   */
  @Nullable FrameBody compress(byte[] block, int length, long stockBytes) {
    if (isSmall(BlockCodec.rows(block), length)) {
      return null;
    }
    if (length > MAX_WHOLE_BYTES) {
      return byColumn.compress(block, length);
    }
    boolean isSettled = untilWholeTrial > 0;
    untilWholeTrial -= isSettled ? 1 : 0;
    if (isSettled && isWholeSmaller) {
      return whole(block);
    }
    FrameBody inPieces = byColumn.compress(block, length);
    int stored = inPieces == null ? length : inPieces.length();
    if (isSettled || Frame.HEADER_BYTES + stored <= stockBytes) {
      return inPieces;
    }
    FrameBody whole = whole(block);
    isWholeSmaller = whole.length() < WORST_WHOLE_RATIO * stored;
    untilWholeTrial = BLOCKS_BETWEEN_WHOLE_TRIALS;
    return isWholeSmaller ? whole : inPieces;
  }

  private FrameBody whole(byte[] block) {
    bundle.add(codec, block, 0);
    ByteBuffer body = endBundle();
    return FrameBody.copyOf(true, body.array(), body.arrayOffset(), body.limit());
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
    return length < Math.max(MIN_BLOCK_BYTES, MIN_MEAN_COLUMN_BYTES * columns)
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
}
