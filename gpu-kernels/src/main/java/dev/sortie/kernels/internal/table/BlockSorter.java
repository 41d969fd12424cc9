package dev.sortie.kernels.internal.table;

import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes blocks, sorts them and builds Spark's rows, all on a device. The rules of {@link Session}
 * hold.
 */
public interface BlockSorter {
  /**
   * What the blocks of one call add up to. No total exceeds {@link #MAX_BYTES}.
   *
   * @param storedBytes their lengths
   * @param rowBytes their rows, as Spark's
   * @param binaryBytes their binaries when decoded, in all columns
   */
  record RunSize(int blocks, int rows, long storedBytes, long rowBytes, long binaryBytes) {}

  /** Keeps every offset within 32 bits. */
  long MAX_BYTES = 1 << 30;

  /** The blocks of a run, in input order. */
  interface BlockSupply {
    /** Shows the reader a block, which is valid only until the reader returns. */
    void read(int index, Consumer<Block> reader);
  }

  /** Takes sorted rows, laid out as {@link RowBuilder} says. */
  interface RowSink {
    /**
     * The rows lie in the transfer buffer until the next call, and the last ones stay there.
     *
     * @param ends for each row, where it ends, as a 32-bit distance from {@code rows}
     */
    void accept(long ends, long rows, int count, boolean isLast);
  }

  /** The device memory that {@link #sort} takes. It never shrinks as a total grows. */
  long deviceBytes(BlockSchema schema, RunSize size);

  /**
   * Sorts at least one block. A failure may come after the sink has had some rows.
   *
   * @param groups the only rows to build, if not all are wanted
   * @param transfer buffer host memory, pinned if it is large, through which blocks go up and rows
   *     come down. It holds at least the longest block, or the most row bytes of a block and 4 more
   *     for each of that block's rows, and 256 bytes besides. The rows come in one piece if they
   *     fit it, with 4 bytes each and those 256.
   */
  void sort(
      BlockSchema schema,
      RunSize size,
      BlockSupply blocks,
      List<KeyColumn> keys,
      @Nullable GroupCut groups,
      Scratch transfer,
      RowSink sink);
}
