package dev.sortie.arrow.internal.run;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.SmallKeyTable;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.Scratch;
import dev.sortie.kernels.internal.table.Session;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of row blocks into the task's slab, and has a back end order them. The rows stay
 * where they are. The caller holds the lock of the task's memory, and has closed the last run.
 *
 * <pre>
 * slab  | spans, 8 bytes a row | keys | scratch |
 * </pre>
 */
public final class RunSorter {
  /** A run takes so much from disk even with no memory granted for it. */
  private static final long MIN_RUN_BYTES = 1 << 20;

  private final OperatorContext context;
  final SortSchema schema;
  public final RunMemoryNeeds limits;
  public final RunComparator comparator;
  private final BackendCalls calls;
  private final List<KeyColumn> keys;
  private final BlockSchema rowBlocks;
  private final KeyReader keyReader;
  private final SortedSpans spans;
  private int[] lengths = new int[0];

  /** Leaves an order at the start of the scratch. */
  public interface OrderStep {
    void order(Session session, Table keys, Scratch scratch);
  }

  public RunSorter(OperatorContext context, BackendCalls calls, SortSchema schema) {
    this.context = context;
    this.calls = calls;
    this.schema = schema;
    keys = schema.onlyKeys().keys();
    keyReader = new KeyReader(schema);
    comparator = new RunComparator(keys, keyReader);
    limits = new RunMemoryNeeds(context, calls, keyReader, keys.size());
    rowBlocks = RowBlockWriter.blockSchema(keyReader.storedKeys());
    spans = new SortedSpans(context.store());
  }

  /** The heap that sorting so much by buckets takes, at most. */
  public long heapBytesToSplit(BlockTotals run) {
    return run.rows()
        * ((comparator.ties() == null ? 1L : 2L) * Long.BYTES + keyReader.lookupBytes());
  }

  /**
   * Takes as many of the oldest blocks as fit in a run, but at least one, and orders their first
   * rows, or those of each group. The run owns them.
   */
  public RunOrder sortOldest(
      Deque<StoredBlock> waiting, long mostBytes, long limit, @Nullable GroupCut groups) {
    while (true) {
      PinnedBlocks pins = new PinnedBlocks(context.store());
      List<Block> blocks = pinOldest(waiting, mostBytes, limits::fits, pins);
      List<StoredBlock> taken = waiting.stream().limit(blocks.size()).toList();
      BlockTotals totals = BlockTotals.of(taken);
      int count = (int) Math.min(limit, totals.rows());
      // Any of the rows that tie with the last one wanted may take its place.
      int ordered = comparator.ties() == null ? count : (int) totals.rows();
      long start = System.nanoTime();
      RunOrder run =
          order(
              pins,
              whole(blocks, totals),
              count,
              groups,
              blocks.size() > 1,
              (session, table, scratch) ->
                  session.order(table, comparator.orderedKeys(), ordered, scratch),
              context::countCall);
      context.statistics().sortNanos += System.nanoTime() - start;
      if (run != null) {
        taken.forEach(block -> waiting.remove());
        pins.own(taken);
        return run;
      }
    }
  }

  /** The same for a sort without a GPU, whose runs need not fit the slab. */
  public BucketedRun splitOldest(
      Deque<StoredBlock> waiting, long mostBytes, @Nullable GroupCut groups) {
    PinnedBlocks pins = new PinnedBlocks(context.store());
    List<Block> blocks = pinOldest(waiting, mostBytes, RunMemoryNeeds::isAddressable, pins);
    List<StoredBlock> taken = Stream.generate(waiting::remove).limit(blocks.size()).toList();
    pins.own(taken);
    context.countCall(BackendCalls.CallOutcome.ON_CPU);
    RunBlocks run = runOf(blocks);
    return new BucketedRun(
        context,
        pins,
        run.rows * (Long.BYTES + keyReader.lookupBytes()),
        new BucketSplitter(context, this, keyReader, run, BlockTotals.of(taken).binaryBytes()),
        groups);
  }

  private List<Block> pinOldest(
      Deque<StoredBlock> waiting,
      long mostBytes,
      Predicate<BlockTotals> isAllowed,
      PinnedBlocks pins) {
    List<Block> blocks = new ArrayList<>();
    BlockTotals tried = new BlockTotals();
    for (StoredBlock block : waiting) {
      tried.add(block);
      boolean fits =
          isAllowed.test(tried)
              && tried.rows() <= context.maxRunRows()
              && tried.storedBytes() <= mostBytes
              && (pins.makeRoomFor(block) || tried.storedBytes() <= MIN_RUN_BYTES);
      if (!fits && !blocks.isEmpty()) {
        break;
      }
      blocks.add(pin(pins, block));
    }
    return blocks;
  }

  public Block pin(PinnedBlocks pins, StoredBlock block) {
    List<Block> one = new ArrayList<>(1);
    pins.add(block, (array, start) -> one.add(new Block(array, start, rowBlocks)));
    return one.get(0);
  }

  /** Of the blocks that it sorts, whose last column is the rows. */
  public BlockSchema rowBlocks() {
    return rowBlocks;
  }

  /** A pinned block's first row, or its last. */
  public RowBatch outerRow(Block pinned, boolean isLast) {
    RunBlocks one = runOf(List.of(pinned));
    return one.borrow(one.outerSpan(0, isLast));
  }

  /** The keys of that row. */
  public Table outerKeys(Block block, boolean isLast, SmallKeyTable memory) {
    RunBlocks one = runOf(List.of(block));
    long[] span = {one.outerSpan(0, isLast)};
    long address =
        memory.reserve(
            RunMemoryNeeds.spanBytes(1)
                + keyReader.tableBytes(1, keyReader.binaryBytes(one, span, 0, 1)));
    Memory.putLong(address, span[0]);
    return keyReader.read(one, address, 1, false, address + RunMemoryNeeds.spanBytes(1));
  }

  /**
   * Orders all the rows of some pinned blocks, as the step says. The run owns the pins.
   *
   * @param divisible whether the caller could come back with fewer blocks
   * @return null if it should, because {@link RunMemoryNeeds#fits} has become stricter
   */
  public @Nullable RunOrder orderAll(
      PinnedBlocks pins,
      List<Block> blocks,
      BlockTotals totals,
      boolean divisible,
      OrderStep step) {
    return order(
        pins, whole(blocks, totals), (int) totals.rows(), null, divisible, step, outcome -> {});
  }

  /** Orders some of a run's rows. The result owns no blocks. */
  RunOrder orderPart(RunPart part, @Nullable GroupCut groups) {
    List<KeyColumn> by = part.kind == PartKind.SORTED ? List.of() : comparator.orderedKeys();
    return requireNonNull(
        order(
            new PinnedBlocks(context.store()),
            part,
            part.rows,
            groups,
            false,
            (session, table, scratch) -> session.order(table, by, part.rows, scratch),
            outcome -> {}));
  }

  /** Rows of a run, with what writes their spans to an address. */
  record RunPart(RunBlocks run, PartKind kind, int rows, long binaryBytes, LongConsumer lister) {}

  /** The spans of all but the last kind ascend. */
  enum PartKind {
    WHOLE,
    BUCKET,
    /** Its ties need no breaking. */
    SAMPLE,
    SORTED
  }

  private RunBlocks runOf(List<Block> blocks) {
    return new RunBlocks(blocks, rowBlocks.columns() - 1);
  }

  private RunPart whole(List<Block> blocks, BlockTotals totals) {
    RunBlocks run = runOf(blocks);
    return new RunPart(
        run,
        PartKind.WHOLE,
        (int) run.rows,
        totals.binaryBytes(),
        to -> list(run, 0, blocks.size(), to));
  }

  /** Writes the spans of some of a run's blocks. */
  void list(RunBlocks run, int fromBlock, int toBlock, long to) {
    for (int index = fromBlock; index < toBlock; index++) {
      int rows = run.blocks.get(index).rows();
      lengths = lengths.length < rows ? new int[Math.min(2 * rows, Block.MAX_ROWS)] : lengths;
      run.list(index, lengths, to);
      to += 8L * rows;
    }
  }

  private @Nullable RunOrder order(
      PinnedBlocks pins,
      RunPart part,
      int count,
      @Nullable GroupCut groups,
      boolean divisible,
      OrderStep step,
      Consumer<BackendCalls.CallOutcome> counter) {
    Slab slab = context.claimSlab(limits.slabBytes(part.rows, part.binaryBytes));
    long listed = slab.address;
    long keysAt = listed + RunMemoryNeeds.spanBytes(part.rows);
    long keyBytes = keyReader.tableBytes(part.rows, part.binaryBytes);
    Scratch scratch = new Scratch(keysAt + keyBytes, Scratch.bytesToOrder(part.rows));
    part.lister.accept(listed);
    Table table = keyReader.read(part.run, listed, part.rows, part.kind == PartKind.WHOLE, keysAt);
    var outcome =
        calls.run(
            new BackendCalls.BackendCall(
                slab,
                part.rows,
                keyBytes,
                limits.deviceBytes(part.rows, part.binaryBytes),
                session -> step.order(session, table, scratch)),
            divisible);
    counter.accept(outcome);
    if (outcome == BackendCalls.CallOutcome.NOT_DONE) {
      pins.close();
      return null;
    }
    TieFinder ties = comparator.ties();
    if (ties != null && (part.kind == PartKind.WHOLE || part.kind == PartKind.BUCKET)) {
      ties.resolve(context.store(), table, part.run, listed, scratch.address(), count);
    }
    // The table cannot tell groups or peers apart if it lacks some of their keys.
    int kept =
        groups == null || ties != null ? count : groups.keep(table, keys, scratch.address(), count);
    // A group limit reports the rows that it sorted.
    context.statistics().outputRows += count - kept;
    spans.arrange(part.run, listed, scratch.address(), kept);
    return new RunOrder(pins, spans, table, scratch.address(), kept);
  }
}
