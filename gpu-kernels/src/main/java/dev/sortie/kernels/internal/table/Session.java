package dev.sortie.kernels.internal.table;

import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.parquet.PageLayout;
import java.util.List;
import java.util.Optional;

/**
 * Orders and partitions the rows of host tables, for one thread at a time.
 *
 * <p>Every call is stable, leaves its input as it is, and has finished when it returns. The keys
 * may be none, or name a column twice. A GPU call takes all its device memory at once, waiting its
 * turn if need be, and reports failure as a {@link DeviceException}, after which it can be repeated
 * anywhere.
 */
public interface Session extends AutoCloseable {
  /**
   * Lists the first {@code count} rows in the keys' order, as 32-bit row numbers at the start of
   * the scratch, which must hold {@link Scratch#bytesToOrder}. If that is not all the rows, they
   * are found by radix select.
   */
  void order(Table table, List<KeyColumn> keys, int count, Scratch scratch);

  /**
   * Lists all the rows in the same way, given that they are sorted runs, one after another.
   *
   * @param runEnds the row at which each run ends
   */
  void merge(Table table, List<KeyColumn> keys, int[] runEnds, Scratch scratch);

  /**
   * Gives the sink each partition's rows as blocks, in the order of partitions and then of rows. It
   * does so only once nothing else can fail, and holds no device memory by then. The scratch must
   * hold {@link Scratch#bytesToPartition}.
   */
  void partition(PartitionJob job, Scratch scratch, BlockSink sink);

  /** Empty on the CPU, which gains nothing from putting off the decoding of blocks. */
  Optional<BlockSorter> blockSorter();

  /**
   * Empty on the CPU, whose encoder needs no session.
   *
   * @param transfer buffer through which dictionaries go up and pages come down
   */
  Optional<DevicePageEncoder> pageEncoder(PageLayout layout, Scratch transfer);

  /** Totals over this session's calls; all 0 on the CPU. */
  DeviceUse deviceUse();

  @Override
  void close();

  /**
   * What a session has spent on the device.
   *
   * @param waitNanos waiting for its turn at device memory
   * @param copyNanos copying to and from the device
   * @param peakBytes the most device memory that one call held
   */
  record DeviceUse(long waitNanos, long copyNanos, long peakBytes) {}
}
