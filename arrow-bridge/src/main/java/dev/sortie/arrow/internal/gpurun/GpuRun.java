package dev.sortie.arrow.internal.gpurun;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.run.BlockTotals;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.table.BlockSorter;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of columns that wait, as they are, for a GPU to decode and sort them and build their rows.
 * The slab is only a transfer buffer to the device, so the device's budget limits the run. The
 * caller holds the lock of the task's memory.
 */
public final class GpuRun {
  private static final long TRANSFER_OVERHEAD = 256;

  private final OperatorContext context;
  private final BackendCalls calls;
  private final SortSchema schema;
  private final BlockSchema columns;
  private final List<StoredBlock> blocks = new ArrayList<>();
  private BlockTotals totals = new BlockTotals();

  public GpuRun(OperatorContext context, BackendCalls calls, SortSchema schema) {
    this.context = context;
    this.calls = calls;
    this.schema = schema;
    columns = schema.blockSchema();
  }

  public boolean isEmpty() {
    return blocks.isEmpty();
  }

  /** Returns whether one call can still take all the blocks. */
  public boolean add(StoredBlock block) {
    blocks.add(block);
    totals.add(block);
    long largest =
        Math.max(
            totals.storedBytes(),
            Math.max(totals.rowBytes() + 4 * totals.rows(), totals.binaryBytes()));
    return calls.blockSorter().isPresent()
        && totals.rows() <= context.maxRunRows()
        && largest <= BlockSorter.MAX_BYTES
        && calls.fitsDevice(gpu -> deviceBytes());
  }

  private BlockSorter.RunSize size() {
    return new BlockSorter.RunSize(
        totals.blocks(),
        (int) totals.rows(),
        totals.storedBytes(),
        totals.rowBytes(),
        totals.binaryBytes());
  }

  private long deviceBytes() {
    return calls.blockSorter().orElseThrow().deviceBytes(columns, size());
  }

  /** Hands over the blocks, for the caller to sort in another way. */
  public List<StoredBlock> takeBlocks() {
    List<StoredBlock> taken = List.copyOf(blocks);
    blocks.clear();
    totals = new BlockTotals();
    return taken;
  }

  /** Returns null, and keeps the blocks, if they are too few for a GPU or it fails. */
  public @Nullable OutputRows sort(@Nullable GroupCut groups) {
    if (!calls.isWorthGpu(totals.rows(), totals.rowBytes())) {
      return null;
    }
    long least =
        blocks.stream()
                .mapToLong(block -> Math.max(block.length, block.rowBytes + 4L * block.rows))
                .max()
                .orElseThrow()
            + TRANSFER_OVERHEAD;
    long whole =
        Math.max(totals.storedBytes(), totals.rowBytes() + 4 * totals.rows()) + TRANSFER_OVERHEAD;
    long transferBytes = Math.max(least, Math.min(whole, context.memory().slabLimit()));
    if (transferBytes < whole) {
      context.store().askFor(whole);
    }
    Slab slab = context.claimSlab(transferBytes);
    GpuRows rows = new GpuRows(context);
    long start = System.nanoTime();
    var outcome =
        calls.tryOnGpu(
            new BackendCalls.BackendCall(
                slab,
                totals.rows(),
                totals.rowBytes(),
                gpu -> deviceBytes(),
                session ->
                    session
                        .blockSorter()
                        .orElseThrow()
                        .sort(
                            columns,
                            size(),
                            this::read,
                            schema.keys(),
                            groups,
                            new Scratch(slab.address, transferBytes),
                            rows)));
    context.statistics().sortNanos += System.nanoTime() - start;
    context.countCall(outcome);
    if (outcome == BackendCalls.CallOutcome.NOT_DONE) {
      rows.close();
      return null;
    }
    // A group limit reports the rows that it sorted.
    context.statistics().outputRows += totals.rows() - rows.received();
    takeBlocks().forEach(context.store()::free);
    return rows;
  }

  /** The reader runs outside the store's lock, and its failure may be the GPU's. */
  private void read(int index, Consumer<Block> reader) {
    try (PinnedBlocks pin = new PinnedBlocks(context.store())) {
      List<Block> one = new ArrayList<>(1);
      BackendCalls.onHost(
          () ->
              pin.add(
                  blocks.get(index), (array, start) -> one.add(new Block(array, start, columns))));
      reader.accept(one.get(0));
    }
  }
}
