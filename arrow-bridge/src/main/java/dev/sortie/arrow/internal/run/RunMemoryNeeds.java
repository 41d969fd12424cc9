package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/**
 * What a {@link RunSorter} needs of the slab and the device for a run, and whether they have it.
 */
public final class RunMemoryNeeds {
  private final OperatorContext context;
  private final BackendCalls calls;
  private final KeyReader keyReader;
  private final int keys;

  RunMemoryNeeds(OperatorContext context, BackendCalls calls, KeyReader keyReader, int keys) {
    this.context = context;
    this.calls = calls;
    this.keyReader = keyReader;
    this.keys = keys;
  }

  /** Whether one run can have so much, if it is sorted by buckets. */
  public static boolean isAddressable(BlockTotals run) {
    return run.rows() <= Table.MAX_ROWS && run.blocks() <= RunBlocks.MAX_BLOCKS;
  }

  /** Whether the slab and the device have room to order so much. */
  public boolean fits(BlockTotals run) {
    return isAddressable(run)
        && fitsSlab(run.rows(), run.binaryBytes())
        && calls.fitsDevice(deviceBytes(run.rows(), run.binaryBytes()));
  }

  boolean fitsSlab(long rows, long binaryBytes) {
    return slabBytes(rows, binaryBytes) <= context.memory().slabLimit();
  }

  /** Notes which budgets would have let one run hold all of this, if any would. */
  public void report(BlockTotals all) {
    OptionalLong host = context.engine().budgetWantedFor(slabBytes(all.rows(), all.binaryBytes()));
    if (host.isPresent() && all.rows() <= Math.min(Table.MAX_ROWS, context.maxRunRows())) {
      context.statistics().wantedHostBudget = host.getAsLong();
      context.statistics().wantedDeviceBudget =
          calls.budgetWantedFor(deviceBytes(all.rows(), all.binaryBytes()));
    }
  }

  /** With the padding that makes them a column. */
  static long spanBytes(long rows) {
    return (8 * rows + Column.PADDING + 63) & -64;
  }

  long slabBytes(long rows, long binaryBytes) {
    return spanBytes(rows) + keyReader.tableBytes(rows, binaryBytes) + Scratch.bytesToOrder(rows);
  }

  ToLongFunction<Backend> deviceBytes(long rows, long binaryBytes) {
    return gpu -> gpu.deviceBytesToOrder((int) rows, keys, keyReader.tableBytes(rows, binaryBytes));
  }
}
